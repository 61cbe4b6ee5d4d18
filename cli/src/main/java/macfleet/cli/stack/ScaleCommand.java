package macfleet.cli.stack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import macfleet.Formats;
import macfleet.cli.terminal.Failure;
import macfleet.cli.terminal.Terminal;
import macfleet.config.PoolKind;
import macfleet.config.PoolSettings;
import macfleet.plan.decide.AssumedPrices;
import macfleet.plan.decide.Plan;
import macfleet.plan.observe.PoolHost;
import macfleet.state.ManualOverride;
import macfleet.workflow.ManualInput;
import macfleet.workflow.Services;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "scale", description = "Hold a pool at a size or above for a while.")
final class ScaleCommand extends RequestCommand {
    @Parameters(index = "1", paramLabel = "SIZE", description = "In machines, or in weight units.")
    int size;

    @Option(names = "--exactly", description = "Exactly this size, whatever min and the demand say.")
    boolean exactly;

    @Option(names = "--for", paramLabel = "DURATION", description = "Such as 90m, 8h or 2d. Default: ${DEFAULT-VALUE}")
    String span = "24h";

    @Option(
            names = {"--yes", "-y"},
            description = "Buy hosts without asking.")
    boolean yes;

    ScaleCommand(Terminal terminal, StackLocator connector) {
        super(terminal, connector);
    }

    @Override
    void run(StackClients connection) {
        Services services = connection.services();
        ObjectNode input = input().put(exactly ? "desired" : "atLeast", size).put("for", span);
        ManualOverride request =
                requireNonNull(ManualInput.parse(input, services.now()).request());
        Plan plan =
                plans(services, live(services, null).with(pool, request), pool).get(0);
        int hosts = newHosts(plan);
        if (hosts > 0) {
            terminal.err()
                    .println((dryRun ? "This would allocate up to " : "This allocates up to ")
                            + Formats.count(hosts, "new host")
                            + ". AWS bills each for at least 24 hours" + cost(plan, hosts));
            if (!yes && !dryRun && !terminal.confirm("Go ahead?")) {
                throw new Failure("Nothing was changed. To go ahead without the question, add --yes.");
            }
        }
        execute(connection, input);
    }

    private static String cost(Plan plan, int hosts) {
        PoolSettings settings = plan.settings();
        if (!settings.unpriced().isEmpty()) {
            return ", at a price that the config does not give.";
        }
        double dollars = CostStatus.cents(plan.firstDayCost(hosts * settings.dearestUnitPrice()));
        boolean committed = settings.committedHosts(plan.observed().now()) > 0;
        if (committed && dollars == 0) {
            return ", which the Savings Plan covers, so they cost nothing more.";
        }
        return ": up to " + Formats.dollars(dollars) + (committed ? " beyond the Savings Plan" : "")
                + " that cannot be taken back"
                + (settings.pricesFrom() == null ? "." : " (" + AssumedPrices.NOTE + ").");
    }

    /** All that the request may come to buy, not only in its first pass: a new pool starts with one host. */
    private static int newHosts(Plan plan) {
        long empty = plan.observed().hosts().all().stream()
                .map(PoolHost::use)
                .filter(use -> use == PoolHost.Use.EMPTY || use == PoolHost.Use.ARRIVING)
                .count();
        return plan.settings().kind() != PoolKind.MAC || plan.settings().observe()
                ? 0
                : (int) Math.min(
                        plan.target().grow() - plan.observed().supply().serving() - empty,
                        plan.settings().max() - plan.observed().hosts().all().size());
    }
}

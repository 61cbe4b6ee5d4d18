package macfleet.cli.offline;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import macfleet.BadInput;
import macfleet.Formats;
import macfleet.cli.terminal.Terminal;
import macfleet.config.ConnectorSettings;
import macfleet.config.DemandSettings;
import macfleet.config.MacTypes;
import macfleet.config.PoolSettings;
import macfleet.config.SavingsPlan;
import macfleet.config.VmSettings;
import macfleet.config.parse.PoolsFile;
import macfleet.cost.Coverage;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "validate", description = "Check a config, and name each mistake with its line.")
public final class ValidateCommand implements Runnable {
    private static final Pattern STOPS_A_UNIT =
            Pattern.compile("\\bsystemctl\\s([^;&|\\n]*\\s)?(stop|--now)(?![\\w.@-])|\\bservice\\s+\\S+\\s+stop\\b");

    /** From the drain that version 0.1.0 shipped, which users have in their own configs. */
    private static final String LIST_OF_AGENTS = "[g]itlab-runner|[a]gent.jar";

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "Default: config/pools.yaml")
    @Nullable
    Path named;

    @Option(names = "--config", paramLabel = "FILE", description = "The same as FILE.")
    @Nullable
    Path config;

    @Option(
            names = "--region",
            paramLabel = "REGION",
            description =
                    "Where it will be deployed. Outside us-east-1, a budget may need `prices`. Default: ${DEFAULT-VALUE}")
    String region = MacTypes.PRICED_REGION;

    @Option(names = "--json", description = "Print the pools as they were read, with the defaults filled in.")
    boolean json;

    private final Terminal terminal;
    private final InstantSource clock;

    public ValidateCommand(Terminal terminal, InstantSource clock) {
        this.clock = clock;
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (named != null && config != null) {
            throw new BadInput("Give FILE or --config, not both.");
        }
        Path file = requireNonNullElse(named, requireNonNullElse(config, Path.of("config", "pools.yaml")));
        List<PoolSettings> pools = PoolsFile.read(file, region);
        Instant now = clock.instant();
        for (PoolSettings pool : pools) {
            warnOfAnUnsafeStop(pool);
            // Only doctor can tell whether the stack's image is still AWS's.
            XcodeWarnings.of(pool, !pool.observe() && pool.image() == null && pool.launchTemplate() == null)
                    .forEach(warning -> terminal.err().println("Warning: " + StringUtils.uncapitalize(warning)));
            warnOfStrangersWithRoot(pool, pools);
            SavingsPlanWarnings.of(pool, Coverage.of(pool), now)
                    .forEach(warning -> terminal.err().println("Warning: " + StringUtils.uncapitalize(warning)));
        }
        for (int first = 0; first < pools.size(); first++) {
            for (PoolSettings second : pools.subList(first + 1, pools.size())) {
                warnOfAnOverlap(pools.get(first), second);
            }
        }
        if (json) {
            terminal.json(pools);
            return;
        }
        terminal.say(file + " is valid: " + Formats.count(pools.size(), "pool") + ".");
        for (PoolSettings pool : pools) {
            DemandSettings demand = pool.demand();
            List<String> sources = new ArrayList<>();
            List<String> images = demand.vms().map(VmSettings::labels).orElse(List.of());
            pool.connector().map(ConnectorSettings::describe).ifPresent(sources::add);
            if (demand.queue() != null) {
                sources.add("its queue");
            }
            if (!demand.alarms().isEmpty()) {
                sources.add(Formats.count(demand.alarms().size(), "alarm"));
            }
            if (!demand.schedules().isEmpty()) {
                sources.add(Formats.count(demand.schedules().size(), "schedule"));
            }
            terminal.say("  " + pool.name() + ": " + pool.min() + " to " + pool.max() + " of "
                    + String.join(", ", pool.typeNames())
                    + (sources.isEmpty() ? "; grows only when asked" : "; follows " + String.join(" and ", sources)));
            demand.vms()
                    .ifPresent(vms -> terminal.say("    It runs " + Formats.count(vms.perMac(), "VM")
                            + " on a Mac, from the images " + String.join(", ", images) + "."));
            if (pool.observe()) {
                terminal.say("    It only observes, and buys nothing.");
            } else if (now.isBefore(Coverage.of(pool).end())) {
                SavingsPlan plan = pool.savingsPlan().orElseThrow();
                terminal.say("    While its " + plan.product(pool.typeNames().get(0)) + " lasts, it holds "
                        + Formats.count(Math.min(plan.hosts(), pool.max()), "host")
                        + " even with no demand, or fewer if the account's other hosts use the plan.");
            }
        }
    }

    /**
     * Warns of a one-job pool for public code in a stack with private pools. It is no error, since such a job can delay
     * the other pools' jobs, but can read or change nothing of theirs.
     */
    private void warnOfStrangersWithRoot(PoolSettings pool, List<PoolSettings> pools) {
        if (pool.oneJob()
                && pool.connector().orElseThrow().publicRepositories()
                && pools.stream()
                        .flatMap(other -> other.connector().stream())
                        .anyMatch(other -> !other.publicRepositories())) {
            terminal.err()
                    .println(
                            "Warning: anyone's pull request gets root on the machines of " + pool.name()
                                    + ", and with their role could flood the API that the other pools' agents use. Give that pool a stack of its own.");
        }
    }

    /** Only a warning, since two pools may share jobs on purpose. A pool that only observes has no runners. */
    private void warnOfAnOverlap(PoolSettings first, PoolSettings second) {
        if (first.observe() || second.observe()) {
            return;
        }
        first.connector()
                .flatMap(one -> second.connector().flatMap(one::overlapWith))
                .ifPresent(labels -> terminal.err()
                        .println("Warning: the pools " + first.name() + " and " + second.name()
                                + " overlap. A job that asks for " + Formats.quoted(String.join(", ", labels))
                                + " can be given to a runner of either, so one pool's machines may run the other's jobs."
                                + " Unless you mean that, as during a rename, give each pool a queue of its own, or only"
                                + " labels that the other's runners lack."));
    }

    /** Only a warning, since the unit on the machine may have safe settings of its own. */
    private void warnOfAnUnsafeStop(PoolSettings pool) {
        String command = pool.drain() == null ? "" : pool.drain().command();
        if (command.contains(LIST_OF_AGENTS)) {
            terminal.err()
                    .println(
                            "Warning: the drain of " + pool.name()
                                    + " takes a machine for idle unless it finds one of a few"
                                    + " CI agents, so any other agent's build is ended. Write one that stops your agent: see docs/ci-systems.md.");
        }
        if (STOPS_A_UNIT.matcher(command).find() && !command.contains("TimeoutStopSec")) {
            terminal.err()
                    .println("Warning: the drain of " + pool.name() + " stops a systemd unit. By default systemd then"
                            + " signals the build too, and kills it after 90 seconds. Use the drain under \"Linux agents"
                            + " under systemd\" in docs/ci-systems.md. If the unit already sets KillMode=mixed and a long"
                            + " TimeoutStopSec, say so in a shell comment in the command.");
        }
    }
}

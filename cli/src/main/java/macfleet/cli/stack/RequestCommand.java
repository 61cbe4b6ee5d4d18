package macfleet.cli.stack;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import macfleet.BadInput;
import macfleet.Formats;
import macfleet.Json;
import macfleet.cli.terminal.Failure;
import macfleet.cli.terminal.Terminal;
import macfleet.config.PoolSettings;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.plan.decide.Plan;
import macfleet.plan.observe.PoolHost;
import macfleet.workflow.ErrorCauses;
import macfleet.workflow.ExecutionOutput;
import macfleet.workflow.HeldResources;
import macfleet.workflow.Services;
import macfleet.workflow.SnapshotReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import software.amazon.awssdk.services.sfn.model.DescribeExecutionResponse;
import software.amazon.awssdk.services.sfn.model.ExecutionStatus;

/** Starts an execution that asks something of one pool, and follows it to its end. */
abstract class RequestCommand extends StackCommand {
    @Parameters(index = "0", paramLabel = "POOL", description = "The pool's name.")
    String pool = "";

    @Option(names = "--dry-run", description = "Show what would be done, and change nothing.")
    boolean dryRun;

    RequestCommand(Terminal terminal, StackLocator connector) {
        super(terminal, connector);
    }

    /** The execution's input. */
    final ObjectNode input() {
        return Json.MAPPER.createObjectNode().put("pool", pool).put("dryRun", dryRun);
    }

    final void execute(StackClients connection, ObjectNode input) {
        // Read before the execution replaces the pool's request.
        String heading = json ? "" : heading(connection.services(), input);
        String name = "cli-" + UUID.randomUUID();
        String arn = connection
                .stepFunctions()
                .startExecution(request -> request.stateMachineArn(connection.stateMachineArn())
                        .name(name)
                        .input(input.toString()))
                .executionArn();
        terminal.err().println("Following execution " + name + ". It goes on if you leave.");
        DescribeExecutionResponse execution;
        do {
            connection.pause().run();
            execution = connection.stepFunctions().describeExecution(request -> request.executionArn(arn));
        } while (execution.status() == ExecutionStatus.RUNNING);
        if (execution.status() != ExecutionStatus.SUCCEEDED) {
            String cause = ErrorCauses.message(requireNonNullElse(execution.cause(), "no cause was given"));
            if (BadInput.class.getName().equals(execution.error())) {
                throw new BadInput(cause);
            }
            throw new Failure("The execution ended as " + execution.statusAsString() + ": " + cause
                    + "\n`macfleet status` shows whether the request was stored. If it was, the next pass acts on it.");
        }
        ExecutionOutput summary = Json.read(execution.output(), ExecutionOutput.class);
        if (json) {
            terminal.json(summary);
        } else {
            terminal.say(heading);
            summary.pools().forEach(this::print);
        }
    }

    final boolean observes(Services services) {
        return services.table()
                .deployment()
                .flatMap(deployment -> deployment.pool(pool))
                .filter(PoolSettings::observe)
                .isPresent();
    }

    private String heading(Services services, ObjectNode input) {
        if (!input.has("clear") && observes(services)) {
            return "The pool only observes, so the request is ignored. To let it act, deploy it without `observe: true`.";
        }
        if (dryRun) {
            return "A dry run: nothing was changed. The next pass would do this:";
        }
        String replaced = PoolStatus.describe(services.table().live().request(pool), services.now());
        return "The request is stored" + (replaced == null ? "" : ", in place of \"" + replaced + "\"")
                + ". This pass:";
    }

    @Command(name = "pause", description = "Change nothing in a pool until it is resumed. Its hosts are still billed.")
    static final class Pause extends RequestCommand {
        Pause(Terminal terminal, StackLocator connector) {
            super(terminal, connector);
        }

        @Override
        void run(StackClients connection) {
            execute(connection, input().put("pause", true));
        }
    }

    @Command(name = "resume", description = "Undo pause, scale or retire, so that a pool follows its demand again.")
    static final class Resume extends RequestCommand {
        Resume(Terminal terminal, StackLocator connector) {
            super(terminal, connector);
        }

        @Override
        void run(StackClients connection) {
            execute(connection, input().put("clear", true));
        }
    }

    @Command(
            name = "retire",
            description = "Drain a pool's machines, and release all that it holds as soon as EC2 allows.")
    static final class Retire extends RequestCommand {
        @Option(
                names = "--force",
                description = "Also end machines that have not drained in ten minutes, and any build on them.")
        boolean force;

        @Option(
                names = {"--yes", "-y"},
                description = "Retire without asking. It asks only on a terminal.")
        boolean yes;

        Retire(Terminal terminal, StackLocator connector) {
            super(terminal, connector);
        }

        @Override
        void run(StackClients connection) {
            Services services = connection.services();
            boolean ask = terminal.interactive() && !yes && !dryRun;
            boolean observes = observes(services);
            if (!observes && (ask || !json)) {
                Plan held = plans(services, live(services, null), pool).get(0);
                if (HeldResources.of(held.observed()).isPresent()) {
                    describe(held);
                    if (ask && !terminal.confirm("Go ahead?")) {
                        throw new Failure("Nothing was changed. To go ahead without the question, add --yes.");
                    }
                }
            }
            execute(connection, input().put("retire", true).put("force", force));
            if (!json && !dryRun) {
                sayWhatRemains(SnapshotReader.read(services, live(services, null), null), observes);
            }
        }

        private void describe(Plan held) {
            terminal.err().println("Retiring " + pool + (dryRun ? " would:" : " will:"));
            list(
                    "drain and terminate",
                    "machine",
                    held.observed().snapshot().machines().stream()
                            .filter(machine -> machine.state() != Machine.State.ENDED && !machine.autoScaled())
                            .map(Machine::id));
            List<Host> hosts =
                    held.observed().hosts().all().stream().map(PoolHost::ec2).toList();
            list("release", "host", hosts.stream().filter(host -> !host.keep()).map(Host::id));
            list("hand back", "kept host", hosts.stream().filter(Host::keep).map(Host::id));
            if (force) {
                terminal.err().println("  end every build that is still running in ten minutes");
            }
            terminal.err().println("  keep the pool empty until `macfleet resume " + pool + "`");
            if (hosts.stream().anyMatch(host -> !host.keep())) {
                terminal.err().println("A released host may be hard to get again.");
            }
        }

        private void list(String verb, String noun, Stream<String> ids) {
            List<String> sorted = ids.sorted().toList();
            if (!sorted.isEmpty()) {
                terminal.err()
                        .println("  " + verb + " " + Formats.count(sorted.size(), noun) + ": "
                                + String.join(", ", sorted));
            }
        }

        /** Gives the deletion guard's answer for the whole stack too, because {@code sam delete} does not print it. */
        private void sayWhatRemains(SnapshotReader reader, boolean observes) {
            List<HeldResources> held = reader.everyPool().stream()
                    .flatMap(name ->
                            HeldResources.of(reader.pool(name, false).plan().observed()).stream())
                    .toList();
            terminal.say(held.stream()
                    .filter(left -> left.pool().equals(pool))
                    .findFirst()
                    .map(left -> observes
                            ? "The pool keeps what it bought earlier until it is deployed without observe."
                            : "Retiring goes on by itself. The pool should hold nothing from "
                                    + Formats.time(left.goneBy()) + ", or later if builds run long.")
                    .orElse("The pool holds nothing."));
            terminal.say(
                    held.isEmpty()
                            ? "No pool holds anything, so the stack can be deleted."
                            : "The stack cannot be deleted until these pools hold nothing: "
                                    + held.stream().map(HeldResources::pool).collect(joining(", ")) + ".");
        }
    }
}

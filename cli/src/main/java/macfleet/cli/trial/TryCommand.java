package macfleet.cli.trial;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import macfleet.BadInput;
import macfleet.backtest.Scenario;
import macfleet.backtest.ScenarioFile;
import macfleet.cli.offline.HistoryOptions;
import macfleet.cli.offline.ReplayOptions;
import macfleet.cli.terminal.Terminal;
import macfleet.config.PoolSettings;
import macfleet.config.parse.YamlFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "try", description = "Run a simulated stack, and type commands at it. Needs no account.")
public final class TryCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "HISTORY",
            arity = "0..1",
            description = "A job history, as compare takes it. Default: generated jobs.")
    @Nullable
    Path history;

    @Option(names = "--config", paramLabel = "FILE", description = "A pools.yaml. Default: up to 14 Macs on GitHub.")
    @Nullable
    Path config;

    @Option(
            names = "--scenario",
            paramLabel = "FILE",
            description = "Reservations, prices, shortages, alarms, delays, slowdowns and incidents to assume.")
    @Nullable
    Path scenario;

    @Option(
            names = "--pool",
            paramLabel = "NAME",
            description =
                    "The pool that the history and the scenario are for. Default: a job goes to the first pool that can run it, and the scenario to the first pool.")
    @Nullable
    String pool;

    @Mixin
    HistoryOptions historyOptions = new HistoryOptions();

    private final Terminal terminal;

    public TryCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        if (history == null && historyOptions.anyGiven()) {
            throw new BadInput(
                    "An option that says how to read a history needs one, as in `macfleet try jobs.csv --label ios`.");
        }
        TrialConfig deployed = config == null ? TrialConfig.builtIn() : TrialConfig.read(config);
        if (deployed.pools().isEmpty()) {
            throw new BadInput(config + " has no pool to try");
        }
        List<PoolSettings> chosen = pool == null ? deployed.pools() : List.of(deployed.pool(pool));
        PoolSettings first = chosen.get(0);
        Scenario assumed = scenario == null ? Scenario.DEFAULT : ScenarioFile.read(YamlFile.read(scenario), first);
        deployed.pools().forEach(each -> ReplayOptions.noteSilentAlarms(each, assumed, terminal));
        Queue<String> announcements = new ArrayDeque<>();
        TrialJobs jobs = history == null
                ? new GeneratedJobs()
                : new RecordedJobs(
                        historyOptions.read(history, first, terminal), chosen, historyOptions, announcements::add);

        terminal.err()
                .println(
                        "A simulated stack, run by the real state machine and functions. It reaches no AWS account or CI system.");
        jobs.describe().forEach(terminal.err()::println);
        TrialStack stack = new TrialStack(jobs.start(), deployed, assumed, first);
        if (!stack.unpriced().isEmpty()) {
            terminal.err()
                    .println("Note: a real stack reads prices from AWS. For costs and spares here, give `prices` for "
                            + String.join(", ", stack.unpriced()) + " in the config or the scenario.");
        }
        jobs.feed(stack);
        TrialClock clock = new TrialClock(stack.clock, terminal);
        clock.runUntil(jobs.firstPrompt());

        TrialCommands commands = new TrialCommands(stack, jobs, clock, announcements::add, terminal);
        announcements.add(commands.describeNow());
        announcements.add(
                terminal.interactive()
                        ? "The clock runs at " + TrialClock.DEFAULT_SPEED + " times real time."
                        : "The clock moves only with `wait`.");
        announcements.add("Try `status`, `explain " + first.name() + "`, `report`, or `queue " + first.name()
                + " 40` and then `wait 1h`. `help` lists the commands.");
        return new Prompt(stack, clock, commands, announcements, terminal).run();
    }
}

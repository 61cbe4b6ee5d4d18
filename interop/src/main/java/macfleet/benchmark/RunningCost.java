package macfleet.benchmark;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import macfleet.Formats;
import macfleet.backtest.Scenario;
import macfleet.backtest.Simulation;
import macfleet.backtest.history.GeneratedWorkload;
import macfleet.backtest.history.Trace;
import macfleet.backtest.score.Score;
import macfleet.cli.terminal.Columns;
import macfleet.cli.terminal.Terminal;
import macfleet.config.PoolSettings;

/** Counts the AWS usage of a stack with one pool over whole weeks, and prices 30 days of it with no free tier. */
final class RunningCost {
    /** The pools that are measured, each with its load. */
    enum Pool {
        METRICS(BenchmarkPools.yaml(1, 0, 200), 60),
        MACS(BenchmarkPools.gitHub("mac", "mac2-m2.metal", 200), 60),
        VMS(
                BenchmarkPools.gitHub("mac", "mac2-m2.metal", 200)
                        + "    vms: {images: {new: registry.example.com/macos:new, old: registry.example.com/macos:old}}\n",
                600);

        private final String yaml;
        private final int jobsPerWeekday;

        Pool(String yaml, int jobsPerWeekday) {
            this.yaml = yaml;
            this.jobsPerWeekday = jobsPerWeekday;
        }
    }

    private static final int DAYS = 14;
    private static final double MONTH_DAYS = 30;

    private final Map<String, AwsCharges.Charge> items = new LinkedHashMap<>();
    private final TableUsage usage = new TableUsage();
    private final AwsCharges charges;
    private final PoolSettings pool;
    private final Trace trace;
    private final Simulation simulation;

    private RunningCost(Pool measured) {
        pool = BenchmarkPools.read(measured.yaml).get(0);
        trace = GeneratedWorkload.officeHours(1, BenchmarkPools.MONDAY, DAYS, measured.jobsPerWeekday);
        simulation = new Simulation(trace, pool, Scenario.DEFAULT, usage);
        simulation.stack.eventBridge.disabledSchedules.clear();

        charges = new AwsCharges(
                simulation.stack,
                usage,
                () -> pool.connector().isPresent() ? simulation.ci.server().calls() : 0);
    }

    static void measure(Terminal terminal, Pool pool) {
        new RunningCost(pool).run(terminal, pool.name().toLowerCase(Locale.ROOT));
    }

    private void run(Terminal terminal, String name) {
        Score score = terminal.withProgress(
                        "Counting",
                        progress -> simulation.run(done -> {
                            progress.accept(done);
                            if (done
                                    == 1) { // The replay goes on to retire the pool, which is no part of a usual month.
                                count();
                            }
                        }))
                .run()
                .score();
        terminal.say(String.format(
                Locale.ROOT,
                "%s: %,d generated jobs in %d days, on up to %d machines. For 30 days:",
                name,
                trace.jobs().size(),
                trace.period().toDays(),
                score.peakHosts()));
        Columns table = new Columns("Item", ">Used", ">Cost");
        items.forEach((label, item) ->
                table.row(label, String.format(Locale.ROOT, "%,.0f", item.used()), Formats.dollars(item.dollars())));
        table.row("Total", "", Formats.dollars(AwsCharges.dollars(items))).print(terminal, "  ");
    }

    private void count() {
        double month = MONTH_DAYS / trace.period().toDays();
        charges.byUse().forEach((name, charge) -> items.put(name, charge.times(month)));
        items.putAll(charges.monthly());
    }
}

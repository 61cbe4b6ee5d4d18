package macfleet.benchmark;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import macfleet.cli.terminal.Columns;
import macfleet.cli.terminal.Terminal;

/** Measures the simulated time from a job's webhook to the start of the execution that launches its machine. */
final class WebhookLatency {
    private static final Duration JOB = ofMinutes(10);

    private final GitHubFleet fleet = GitHubFleet.withoutSpares(10);
    private Instant lastStart = Instant.MIN;

    WebhookLatency() {
        fleet.stack.executions.startListeners.add(execution -> lastStart = fleet.cloud.now());
    }

    static void measure(Terminal terminal) {
        WebhookLatency latency = new WebhookLatency();
        Columns table = new Columns("Webhook", ">Mean seconds to its execution", ">Most");
        row(table, "Alone", latency.seconds(List.of()));
        row(table, "2 seconds after another", latency.seconds(List.of(ofSeconds(2))));
        row(table, "15 seconds after another", latency.seconds(List.of(ofSeconds(15))));
        table.print(terminal, "");
    }

    /** Queues a job before each of the gaps, and measures one that is queued after them. That is done at each fifth second of the minute. */
    LongSummaryStatistics seconds(List<Duration> gaps) {
        LongSummaryStatistics seconds = new LongSummaryStatistics();
        for (int second = 1; second < 60; second += 5) {
            fleet.cloud.clock.run(ofSeconds(second));
            for (Duration gap : gaps) {
                fleet.ci.submit(JOB);
                fleet.cloud.clock.run(gap);
            }
            Instant queued = fleet.cloud.now();
            fleet.ci.submit(JOB);
            fleet.await(() -> fleet.cloud.instances.alive().size() > gaps.size(), "No machine was launched for a job");
            seconds.accept(Math.max(0, Duration.between(queued, lastStart).toSeconds()));
            fleet.runUntilEmpty();
        }
        return seconds;
    }

    private static void row(Columns table, String name, LongSummaryStatistics seconds) {
        table.row(name, Math.round(seconds.getAverage()), seconds.getMax());
    }
}

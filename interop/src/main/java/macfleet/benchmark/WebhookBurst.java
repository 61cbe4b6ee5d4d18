package macfleet.benchmark;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import macfleet.cli.terminal.Columns;
import macfleet.cli.terminal.Terminal;

/** Sends an empty pool a burst of webhooks for queued jobs of ten minutes, each of its own workflow run. Wakes and executions are counted until a minute after the last. */
final class WebhookBurst {
    private static final int WEBHOOKS = 5_000;

    /** How long the stack is given to find the jobs whose webhooks were throttled. */
    private static final Duration RECOVERY = ofHours(6);

    /** The time that this JVM took for each webhook that reached the function, sorted. */
    private final List<Long> nanos = new ArrayList<>();

    private final GitHubFleet fleet = new GitHubFleet(200);
    private long tableCalls;
    private final Instant firstSent;
    private final long minutesToFind;
    private long minutesToStart;
    private long started;
    final int throttled;
    final int lost;
    final long wakes;
    final long executions;

    WebhookBurst(Duration length) {
        fleet.cloud.clock.run(ofSeconds(5));
        fleet.stack.transport.calls.clear();
        fleet.stack.telemetry.published.clear();
        fleet.stack.executions.startListeners.add(execution -> started++);
        firstSent = fleet.cloud.now();
        send(WEBHOOKS, length.dividedBy(WEBHOOKS));
        fleet.cloud.clock.run(length);
        Collections.sort(nanos);
        throttled = WEBHOOKS - nanos.size();

        fleet.cloud.clock.run(ofMinutes(1));
        wakes = fleet.stack.transport.calls("sns:Publish") - fleet.stack.telemetry.published.size();
        executions = started;
        while (unknownJobs() > 0 && minutesSoFar() < RECOVERY.toMinutes()) {
            fleet.cloud.clock.run(ofMinutes(1));
        }
        minutesToFind = throttled == 0 ? length.toMinutes() : minutesSoFar();
        lost = unknownJobs();
    }

    /** Runs on until the last job has started. */
    private WebhookBurst startAllJobs() {

        fleet.await(() -> fleet.ci.queued() == 0, "The jobs did not all start");
        minutesToStart = minutesSoFar();
        return this;
    }

    private long minutesSoFar() {
        return Duration.between(firstSent, fleet.cloud.now()).toMinutes();
    }

    /** The queued and running jobs that the table does not have. */
    private int unknownJobs() {
        return fleet.ci.queued()
                + fleet.ci.running()
                - fleet.stack.operator().connectors().jobs.open().size();
    }

    static void measure(Terminal terminal) {
        Columns table = new Columns(
                "5,000 webhooks",
                ">Median, ms",
                ">Slowest, ms",
                ">Table calls each",
                ">Wakes",
                ">Executions",
                ">Throttled",
                ">Minutes to find all",
                ">To start all",
                ">Lost");
        new WebhookBurst(ofMinutes(1)).startAllJobs().row(table, "In a minute");
        new WebhookBurst(ofSeconds(10)).startAllJobs().row(table, "In 10 seconds");
        new WebhookBurst(Duration.ZERO).startAllJobs().row(table, "At once");
        table.print(terminal, "");
    }

    /** Each webhook is scheduled, so that it arrives on time also while the trigger waits between two passes. */
    private void send(int left, Duration gap) {
        fleet.ci.submit(ofMinutes(10));
        fleet.table.reset();
        long throttledBefore = fleet.stack.httpApi.throttled;
        long start = System.nanoTime();
        // This follows the delivery, with no other function between them.
        fleet.cloud.clock.after(Duration.ZERO, () -> {
            if (fleet.stack.httpApi.throttled == throttledBefore) {
                nanos.add(System.nanoTime() - start);
                tableCalls += fleet.table.calls;
            }
            if (left > 1) {
                fleet.cloud.clock.after(gap, () -> send(left - 1, gap));
            }
        });
    }

    private void row(Columns table, String name) {
        table.row(
                name,
                String.format(Locale.ROOT, "%.2f", nanos.get(nanos.size() / 2) / 1e6),
                String.format(Locale.ROOT, "%.0f", Collections.max(nanos) / 1e6),
                String.format(Locale.ROOT, "%.1f", tableCalls / (double) nanos.size()),
                wakes,
                executions,
                throttled,
                minutesToFind,
                minutesToStart,
                lost);
    }
}

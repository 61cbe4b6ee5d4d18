package macfleet.backtest.history;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;

/** At least one job, in the order they were queued. A job's number in a ledger is its index here plus one. */
public record Trace(List<Job> jobs) {
    /** The midnight (UTC) before the first job. */
    public Instant start() {
        return midnightBefore(jobs.get(0));
    }

    /** The midnight (UTC) after the last job is queued. */
    public Instant end() {
        return midnightBefore(jobs.get(jobs.size() - 1)).plus(Duration.ofDays(1));
    }

    public Duration period() {
        return Duration.between(start(), end());
    }

    /** Every second job, with the first and the last, so that the period stays the same. */
    public Trace halved() {
        return new Trace(IntStream.range(0, jobs.size())
                .filter(index -> index % 2 == 0 || index == jobs.size() - 1)
                .mapToObj(jobs::get)
                .toList());
    }

    /** The same jobs, each taking {@code factor} times as long. */
    public Trace slowedBy(double factor) {
        return new Trace(jobs.stream()
                .map(job -> new Job(
                        job.queuedAt(),
                        (int) Math.round(job.durationSeconds() * factor),
                        job.labels(),
                        job.recordedWaitSeconds()))
                .toList());
    }

    public double runningHours() {
        return jobs.stream().mapToLong(Job::durationSeconds).sum() / 3600.0;
    }

    private static Instant midnightBefore(Job job) {
        return Instant.ofEpochSecond(job.queuedAt()).truncatedTo(ChronoUnit.DAYS);
    }
}

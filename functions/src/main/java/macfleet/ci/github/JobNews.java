package macfleet.ci.github;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import macfleet.Lists;
import macfleet.model.CiJob;
import macfleet.model.CiJob.Status;

/** The open jobs, as one poll's events and reads change them. */
final class JobNews {
    /** For this long after an event has said that a job waits, every poll asks the API whether it is queued. */
    private static final Duration CONFIRMING = Duration.ofMinutes(3);

    private final List<GitHubSettings> pools;
    private final Instant now;
    private final Map<String, CiJob> stored = new HashMap<>();
    private final Map<String, CiJob> latest = new LinkedHashMap<>();
    private final Set<String> read = new HashSet<>();

    JobNews(List<GitHubSettings> pools, List<CiJob> open, Instant now) {
        this.pools = pools;
        this.now = now;
        open.forEach(job -> {
            stored.put(job.id(), job);
            latest.put(job.id(), job);
        });
    }

    /** Takes a job from an event. An event may arrive late, so it never puts a running job back in the queue. */
    void addEvent(CiJob job) {
        CiJob before = latest.get(job.id());
        if (before == null ? matters(job) : !hasStarted(before) || job.status().compareTo(before.status()) > 0) {
            latest.put(job.id(), job);
        }
    }

    /**
     * Takes a job as the API has just described it. An unknown job that has already completed is ignored, since a run's
     * list has many such jobs.
     */
    void addRead(CiJob job) {
        read.add(job.id());
        CiJob before = latest.get(job.id());
        if (before == null) {
            if (job.status() != Status.COMPLETED && matters(job)) {
                latest.put(job.id(), job);
            }
        } else if (before.status() == Status.WAITING && job.status() == Status.QUEUED) {
            // The API's created_at may be days before an approval, and the time until the approval is not a wait for a
            // machine.
            latest.put(job.id(), job.queuedSince(unconfirmed(before) ? before.queuedAt() : now));
        } else if (before.status() != job.status() && before.status() != Status.COMPLETED) {
            latest.put(job.id(), job);
        }
    }

    boolean matters(CiJob job) {
        return Lists.anyMatch(pools, pool -> pool.concerns(job));
    }

    boolean unconfirmed(CiJob job) {
        return job.status() == Status.WAITING && job.queuedAt().isAfter(now.minus(CONFIRMING));
    }

    boolean wasRead(CiJob job) {
        return read.contains(job.id());
    }

    List<CiJob> open() {
        return Lists.filter(latest.values(), job -> job.status() != Status.COMPLETED);
    }

    List<CiJob> changed() {
        return Lists.filter(latest.values(), job -> !job.equals(stored.get(job.id())));
    }

    /** When the newest queued job that was not stored was created. */
    Optional<Instant> newestUnknown(Instant before) {
        List<CiJob> unknown = Lists.filter(
                latest.values(),
                job -> job.status() == Status.QUEUED
                        && !stored.containsKey(job.id())
                        && before.isAfter(job.queuedAt()));
        return unknown.isEmpty() ? Optional.empty() : Optional.of(Collections.max(Lists.map(unknown, CiJob::queuedAt)));
    }

    private static boolean hasStarted(CiJob job) {
        return job.status() == Status.RUNNING || job.status() == Status.COMPLETED;
    }
}

package macfleet.connector;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import macfleet.model.CiJob;
import macfleet.store.JsonItems;
import macfleet.store.StateStore;
import org.jspecify.annotations.Nullable;

/** One row for each job. Open and finished jobs have different prefixes, so that a pass reads only the open ones. */
public final class JobStore {
    private static final Duration FINISHED_KEPT = Duration.ofDays(90);

    private final JsonItems<JobRow> open;
    private final JsonItems<JobRow> finished;

    JobStore(StateStore partition) {
        open = new JsonItems<>(partition, "open/", JobRow.class);
        finished = new JsonItems<>(partition, "finished/", JobRow.class);
    }

    public List<JobRow> open() {
        return List.copyOf(open.all().values());
    }

    public List<JobRow> finished() {
        return List.copyOf(finished.all().values());
    }

    /** Stores an event, which may be late or repeated, so it never puts a running job back in the queue. Tells whether an open job changed. */
    boolean recordEvent(JobRow row, Instant now) {
        return record(
                row,
                now,
                known -> known.job().status() != CiJob.Status.RUNNING
                        || row.job().status() == CiJob.Status.RUNNING);
    }

    /** Stores what the CI system's API has said, unless an event has changed the job since it was {@code polled}. */
    void recordPoll(JobRow row, @Nullable JobRow polled, Instant now) {
        record(row, now, known -> known.equals(polled));
    }

    private boolean record(JobRow row, Instant now, Predicate<JobRow> replaces) {
        String key = row.key();
        if (row.job().status() == CiJob.Status.COMPLETED) {
            finished.putExpiring(key, row, now.plus(FINISHED_KEPT));
            open.delete(key);
            return false;
        }
        // Completed is final. The row that says so expires, so a job as old as that is refused too.
        if (row.job().queuedAt().isBefore(now.minus(FINISHED_KEPT))
                || finished.get(key).isPresent()) {
            open.delete(key);
            return false;
        }
        boolean changed = open.update(key, known -> known.isEmpty() || replaces.test(known.get()) ? row : null);
        if (changed && finished.get(key).isPresent()) {
            // The job's last event was handled at the same time.
            open.delete(key);
            return false;
        }
        return changed;
    }

    void forget(JobRow row) {
        open.delete(row.key());
    }
}

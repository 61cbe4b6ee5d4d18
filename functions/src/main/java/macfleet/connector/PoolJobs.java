package macfleet.connector;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import macfleet.connector.vms.ImageHistory;
import macfleet.connector.vms.ImageUse;
import macfleet.model.CiJob;
import macfleet.model.CiStatus;
import macfleet.policy.DemandHistory;
import org.jspecify.annotations.Nullable;

/**
 * A pool's jobs at the last pass. The planner reads this, so that its work does not grow with their number.
 *
 * @param counts the scheduled passes' samples of the last few hours; null until the CI system has answered once
 * @param latest the last sample since then. It is not kept, because one taken just as a job arrives overstates the usual load
 * @param running by the id of the machine that runs it, and its slot
 * @param images null unless the pool has VMs
 * @param imageHistory likewise
 */
public record PoolJobs(
        @Nullable DemandHistory counts,
        @Nullable Sample latest,
        CiStatus status,
        Map<String, CiJob> running,
        @Nullable ImageUse images,
        @Nullable ImageHistory imageHistory) {
    public static final PoolJobs NONE = new PoolJobs(
            null,
            null,
            new CiStatus("the CI system has not been polled yet", null, List.of(), Map.of()),
            Map.of(),
            null,
            null);

    /** The counts at one time. */
    public record Sample(Instant at, int queued, int running) {
        DemandHistory addedTo(@Nullable DemandHistory counts) {
            return JobSamples.add(counts, queued, running, at);
        }
    }

    @Nullable
    DemandHistory countsWithLatest() {
        return latest == null ? counts : latest.addedTo(counts);
    }
}

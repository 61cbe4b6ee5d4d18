package macfleet.policy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import macfleet.Lists;

/**
 * A Mac pool at this minute.
 *
 * @param recent the last {@link Policy#RECENT} of demand, up to its newest sample, which may be minutes old
 * @param macs for each Mac that takes jobs or soon will, the time before which terminating it saves nothing
 * @param draining Macs that take no more jobs, but may still run one that {@code recent} counts
 * @param roomForHost whether {@code max} allows another host
 * @param unchangedFor how long every Mac has been running the same jobs; zero while one is booting or has room
 */
public record PolicyInput(
        Instant now,
        DemandHistory recent,
        List<Instant> macs,
        int draining,
        boolean roomForHost,
        Duration unchangedFor) {

    /** How many Macs it would take to run every job at once, leaving out the jobs on draining Macs. */
    double busy(int jobsPerMachine) {
        int running = Math.max(0, recent.lastRunning() - draining * jobsPerMachine);
        return (double) (recent.lastQueued() + running) / jobsPerMachine;
    }

    /** How many of the Macs are still paid for, so that terminating them saves nothing. */
    int paidFor() {
        return Lists.count(macs, now::isBefore);
    }
}

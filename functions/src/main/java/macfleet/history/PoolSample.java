package macfleet.history;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.demand.Supply;
import macfleet.model.CiJob;
import macfleet.model.CiStatus;
import macfleet.model.CiWarning;
import macfleet.plan.decide.Plan;
import macfleet.plan.observe.MachineInventory;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolHost;
import macfleet.policy.DemandHistory;
import macfleet.state.Decision;
import macfleet.state.LockedPlan;
import macfleet.state.Reason;
import org.jspecify.annotations.Nullable;

/**
 * What one scheduled pass saw of a pool. It stands until the next sample.
 *
 * @param why what set the target
 * @param notes why the pass did not do more, one for each reason
 * @param pricesFrom the Region whose prices their dollar figures use, if that is not the stack's
 * @param requestedAt when an operator last set the pool's mode, as with {@code pause} or {@code resume}
 * @param queue null unless a connector has a queued job
 */
public record PoolSample(
        Instant at,
        Counts counts,
        Decision why,
        List<Decision> notes,
        @Nullable String pricesFrom,
        @Nullable Instant requestedAt,
        @Nullable Queue queue) {
    /** A pool in which nothing changes is sampled this often. */
    static final Duration HEARTBEAT = Duration.ofMinutes(10);

    /** With the longest sentences, an hour's samples then stay under DynamoDB's 400 KB even before they are gzipped. */
    private static final int MOST_NOTES = 10;

    private static final Duration GAP = HEARTBEAT.plusMinutes(2);

    /**
     * A pool's jobs, and its machines in weight units.
     *
     * @param queued null if the pool follows no queue, or its counts were missing. So is {@code running}
     * @param oldestQueuedAt null unless a connector has a queued job
     * @param booting includes launches that EC2 does not list yet
     * @param onHold drained, and kept for debugging
     * @param hosts Dedicated Hosts in any state; null in a fleet pool
     */
    public record Counts(
            @Nullable Integer queued,
            @Nullable Integer running,
            @Nullable Instant oldestQueuedAt,
            int target,
            int max,
            int ready,
            int booting,
            int draining,
            int onHold,
            int outOfService,
            @Nullable Integer hosts,
            int scrubbing,
            int jobsPerMachine) {
        static Counts of(Plan plan) {
            Observation pool = plan.observed();
            PoolSettings settings = pool.settings();
            DemandHistory jobs =
                    pool.queue().jobs() == null ? null : pool.queue().reported();
            CiJob oldest = pool.ci().oldestQueued();
            Supply supply = pool.supply();
            MachineInventory machines = pool.machines();
            int onHold = MachineInventory.units(machines.onHold());
            return new Counts(
                    jobs == null ? null : jobs.lastQueued(),
                    jobs == null || !settings.demand().countsRunningJobs() ? null : jobs.lastRunning(),
                    oldest == null ? null : oldest.queuedAt(),
                    plan.target().grow(),
                    settings.max(),
                    supply.ready(),
                    supply.serving() - supply.ready(),
                    supply.draining() - onHold,
                    onHold,
                    MachineInventory.units(machines.live())
                            - MachineInventory.units(machines.serving())
                            - supply.draining(),
                    settings.mac().isPresent() ? pool.hosts().all().size() : null,
                    pool.hosts().with(PoolHost.Use.SCRUBBING).size(),
                    settings.demand().jobsPerMachine());
        }
    }

    /**
     * Enough about a connector's queue to tell what became of one job.
     *
     * @param held how many of the jobs the CI system gave to no runner
     * @param heldIds the ids of the oldest held jobs
     */
    public record Queue(Instant newestQueuedAt, int held, List<String> heldIds) {
        private static final int MOST_IDS = 20;

        static @Nullable Queue of(CiStatus ci) {
            return ci.queued().isEmpty()
                    ? null
                    : new Queue(
                            ci.queued().get(ci.queued().size() - 1).queuedAt(),
                            ci.held().size(),
                            ci.held().stream().limit(MOST_IDS).map(CiJob::id).toList());
        }
    }

    static PoolSample of(Plan plan, @Nullable LockedPlan lock) {
        Observation pool = plan.observed();
        Counts counts = Counts.of(plan);
        List<Decision> notes = new ArrayList<>();
        if (lock != null) {
            notes.add(new Decision(Reason.LOCKED, "execution " + lock.plan() + " held the pool's lock"));
        }
        List<Decision> planned = firstOfEachReason(plan.notes());
        notes.addAll(planned.subList(0, Math.min(MOST_NOTES, planned.size())));
        // A pass that sends an alert has no note for the same cause, so add the note here: every sample needs one.
        if (pool.ci().problem() == null
                && counts.queued() == null
                && pool.settings().demand().followsQueue()) {
            notes.add(new Decision(Reason.STALE_METRICS, "the job counts were missing or frozen"));
        }
        if (Lists.anyMatch(
                pool.snapshot().connector().connection().warnings(),
                warning -> warning.kind() == CiWarning.Kind.WEBHOOKS_FAILING)) {
            notes.add(new Decision(
                    Reason.WEBHOOKS_FAILING, "webhooks were failing, so jobs were found late, through the API"));
        }
        Instant requestedAt = pool.snapshot().demand().override().at();
        return new PoolSample(
                pool.now(),
                counts,
                ExecutionRecord.shortened(plan.target().whyGrow()),
                firstOfEachReason(notes),
                pool.settings().pricesFrom(),
                requestedAt.equals(Instant.EPOCH) ? null : requestedAt,
                Queue.of(pool.ci()));
    }

    /** Whether a later sample is overdue by then, so that passes must have been missed. */
    public boolean overdueAt(Instant time) {
        return time.isAfter(at.plus(GAP));
    }

    /** Compares the counts and the reason codes. The texts hold figures, such as the dollars that a Mac saves, that change with every pass. */
    public boolean sameAs(PoolSample other) {
        return counts.equals(other.counts)
                && heldJobs() == other.heldJobs()
                && why.reason() == other.why.reason()
                && reasons(notes).equals(reasons(other.notes));
    }

    public int heldJobs() {
        return queue == null ? 0 : queue.held;
    }

    private static Set<Reason> reasons(List<Decision> notes) {
        Set<Reason> reasons = EnumSet.noneOf(Reason.class);
        notes.forEach(note -> reasons.add(note.reason()));
        return reasons;
    }

    private static List<Decision> firstOfEachReason(List<Decision> notes) {
        Set<Reason> seen = EnumSet.noneOf(Reason.class);
        List<Decision> kept = new ArrayList<>();
        for (Decision note : notes) {
            if (seen.add(note.reason())) {
                kept.add(ExecutionRecord.shortened(note));
            }
        }
        return kept;
    }
}

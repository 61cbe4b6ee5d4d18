package macfleet.demand;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import macfleet.config.DemandSettings;
import macfleet.config.PoolSettings;
import macfleet.policy.DemandHistory;
import macfleet.state.MetricFaults;
import org.jspecify.annotations.Nullable;

/**
 * A pool's queue metrics, checked against what its machines can be running.
 *
 * @param jobs the recent samples, less the jobs that are not the pool's; null if they are missing or frozen
 * @param reported the same samples as they were published
 * @param idle whether jobs are queued beside ready machines that are not taking them
 */
public record QueueCounts(
        @Nullable DemandHistory jobs, @Nullable DemandHistory reported, boolean idle, MetricFaults faults) {
    /** Long enough to hide the gap between two jobs on a machine, and a pipeline that is cancelled at once. */
    public static final int LASTING_MINUTES = 5;

    /** More jobs than machines must be counted for this long, so that one wrong sample is not remembered. */
    private static final int PHANTOM_MINUTES = 15;

    /** Few jobs run this long with no other starting or ending. If they do, their machines' drains wait for them. */
    private static final Duration FROZEN_AFTER = Duration.ofHours(4);

    /** A busy pool always has some machines between jobs. One in this many is more than that. */
    private static final int IDLE_SHARE = 5;

    /** If a frozen running count then rises by no more than this, it was accurate and includes stuck jobs. */
    private static final int NEXT_JOBS = 2;

    public static QueueCounts of(
            PoolSettings pool, DemandReadings readings, MetricFaults before, Supply supply, Instant now) {
        DemandSettings demand = pool.demand();
        DemandHistory reported = readings.fresh(now).orElse(null);
        if (reported == null || !demand.followsQueue()) {
            return unseen(demand, before, now);
        }
        int unservable = unservable(before, reported);
        boolean idle = reported.lastQueued() > unservable && idle(demand, reported, supply);
        boolean allBusy = !idle && reported.leastQueued(LASTING_MINUTES) > unservable && supply.ready() > 0;
        int phantom = phantomRunning(before, reported, supply, demand.jobsPerMachine(), allBusy);
        MetricFaults faults = new MetricFaults(
                phantom,
                unservable,
                null,
                // A connector's counts cannot freeze: its jobs are checked against the CI system.
                !demand.countsRunningJobs() || demand.connector() != null
                        ? null
                        : unchanged(before, reported, phantom, supply, now));
        return faults.frozen()
                ? new QueueCounts(null, reported, false, faults)
                : new QueueCounts(
                        reported.less(unservable, phantom, supply.lately() * demand.jobsPerMachine()),
                        reported,
                        idle,
                        faults);
    }

    /** Another fleet's counts, as they would be with this many machines. Nothing can be checked against those. */
    public static QueueCounts ofAnotherFleet(
            DemandSettings demand, DemandReadings readings, MetricFaults before, int machines, Instant now) {
        DemandHistory reported = readings.fresh(now).orElse(null);
        if (reported == null) {
            return unseen(demand, before, now);
        }
        DemandHistory jobs =
                demand.countsRunningJobs() ? withRoomFor(machines * demand.jobsPerMachine(), reported) : reported;
        return new QueueCounts(jobs, jobs, false, MetricFaults.NONE);
    }

    private static DemandHistory withRoomFor(int jobs, DemandHistory reported) {
        int[] queued = reported.queued().clone();
        int[] running = reported.running().clone();
        for (int minute = 0; minute < queued.length; minute++) {
            if (queued[minute] != DemandHistory.MISSING) {
                int all = queued[minute] + running[minute];
                running[minute] = Math.min(jobs, all);
                queued[minute] = all - running[minute];
            }
        }
        return new DemandHistory(reported.start(), queued, running);
    }

    private static QueueCounts unseen(DemandSettings demand, MetricFaults before, Instant now) {
        return new QueueCounts(
                null,
                null,
                false,
                demand.followsQueue()
                        ? new MetricFaults(
                                before.phantomRunning(),
                                before.unservable(),
                                requireNonNullElse(before.missingSince(), now),
                                null)
                        : MetricFaults.NONE);
    }

    public int queued() {
        return jobs == null ? 0 : jobs.lastQueued();
    }

    /** How many queued jobs no agent can take. If one of them starts after all, the rest count as demand again. */
    private static int unservable(MetricFaults before, DemandHistory reported) {
        if (reported.lastQueued() >= before.unservable()) {
            return before.unservable();
        }
        return reported.runningRoseSince(reported.end().minus(ofMinutes(LASTING_MINUTES))) ? 0 : reported.lastQueued();
    }

    private static boolean idle(DemandSettings demand, DemandHistory reported, Supply supply) {
        int room = supply.ready() * demand.jobsPerMachine();
        Instant started = supply.lastReadyStart();
        boolean noJobStarted = !reported.queueFellSince(started) && !reported.runningRoseSince(started);
        if (room == 0 || !demand.countsRunningJobs()) {
            return room > 0 && noJobStarted;
        }
        // Jobs that are wrongly counted as running would hide idle machines, so new ones must be seen to start a job.
        return (room - reported.mostRunning(LASTING_MINUTES)) * IDLE_SHARE >= room
                || (noJobStarted && started.isAfter(reported.start()))
                || (steadyGap(reported, room)
                        && started.isBefore(reported.end().minus(ofMinutes(2 * PHANTOM_MINUTES))));
    }

    /** Whether the running count has stayed flat below capacity while jobs wait, which reveals even one idle machine. */
    private static boolean steadyGap(DemandHistory reported, int room) {
        int most = reported.mostRunning(PHANTOM_MINUTES);
        return most < room
                && most == reported.leastRunning(PHANTOM_MINUTES)
                && reported.leastQueued(PHANTOM_MINUTES) > 0;
    }

    private static int phantomRunning(
            MetricFaults before, DemandHistory reported, Supply supply, int perMachine, boolean allBusy) {
        int running = reported.lastRunning();
        int phantom = before.phantomRunning();
        MetricFaults.Unchanged was = before.unchanged();
        if (was != null && was.frozen() && !same(was, reported) && running <= was.running() + NEXT_JOBS) {
            phantom = Math.max(phantom, was.running());
        }
        phantom = Math.min(phantom, allBusy ? running - supply.ready() * perMachine : running);
        return Math.max(0, Math.max(phantom, reported.leastRunning(PHANTOM_MINUTES) - supply.lately() * perMachine));
    }

    /** Zeros that never change may be a holiday. They are frozen only if a machine shows that it has a job. */
    private static MetricFaults.@Nullable Unchanged unchanged(
            MetricFaults before, DemandHistory reported, int phantom, Supply supply, Instant now) {
        MetricFaults.Unchanged was = before.unchanged();
        if (!reported.unchanged()) {
            return null;
        }
        boolean goesOn = was != null && same(was, reported);
        Instant since = was != null && goesOn ? was.since() : reported.start();
        boolean suspect = reported.lastRunning() > phantom || supply.drainWaits();
        boolean frozen = (goesOn && before.frozen()) || (suspect && !now.isBefore(since.plus(FROZEN_AFTER)));
        return new MetricFaults.Unchanged(reported.lastQueued(), reported.lastRunning(), since, frozen);
    }

    private static boolean same(MetricFaults.Unchanged was, DemandHistory reported) {
        return was.queued() == reported.lastQueued() && was.running() == reported.lastRunning();
    }
}

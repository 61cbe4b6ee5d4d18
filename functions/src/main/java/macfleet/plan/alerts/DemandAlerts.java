package macfleet.plan.alerts;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.demand.AlarmSteps;
import macfleet.model.CiJob;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.observe.Observation;
import macfleet.plan.size.Sizing;
import macfleet.plan.size.Target;
import macfleet.state.Decision;
import macfleet.state.ManualOverride;
import macfleet.state.Reason;
import macfleet.state.SubnetAddresses;
import org.jspecify.annotations.Nullable;

/** Alerts on unmet demand, and on alarms that are unreliable. */
public final class DemandAlerts {
    /** How long a pool must be short before it alerts. A pool whose machines take longer to boot waits longer. */
    private static final Duration UNMET_FOR = Duration.ofMinutes(90);

    /** A job that was held back or waited for an approval is old when it joins the queue, and is given this long to start. */
    private static final Duration OVERDUE_FOR = Duration.ofMinutes(15);

    private DemandAlerts() {}

    public static void raise(Observation pool, Sizing sizing, PlanBuilder plan) {
        Target target = sizing.target();
        boolean active = target.mode() != Target.Mode.PAUSED && target.mode() != Target.Mode.DISOWNING;
        boolean isShort = (active && isShort(pool, target, plan))
                || ((stopped(target) || pool.manualMode() == ManualOverride.Mode.EXACTLY)
                        && pool.queue().queued() > 0);
        CiJob overdue = overdueJob(pool, target);
        if (target.mode() == Target.Mode.PAUSED
                && pool.queue().queued() > 0
                && pool.supply().serving() >= pool.settings().max()) {
            // `resume` alone would not help.
            plan.obstacle(new Decision(
                    Reason.AT_MAX,
                    "the pool is at its max of " + pool.settings().max()));
        }
        if (isShort || overdue != null) {
            unmetDemand(pool, target, overdue, plan);
        }
        if (active && AlarmSteps.silentTooLong(sizing.demand().alarms(), pool.now())) {
            plan.alert(
                    Reason.STALE_METRICS,
                    "alarms",
                    () ->
                            "The pool's remove alarms are missing, unreadable or without data, so they are taken to be in ALARM. Run `macfleet doctor`.");
        }
    }

    /** A pool that is short, or a job that waits, for longer than this is reported. */
    public static Duration longestUsualWait(Observation pool) {
        return Collections.max(List.of(UNMET_FOR, pool.lead().plusMinutes(15)));
    }

    private static boolean isShort(Observation pool, Target target, PlanBuilder plan) {
        int max = pool.settings().max();
        boolean jobsWaitAtMax = pool.queue().queued() > 0 && target.grow() == max;
        if (target.wanted() > target.grow()) {
            plan.heldBack(Reason.AT_MAX, target.wanted() + " wanted, but max is " + max);
        } else if (jobsWaitAtMax && pool.supply().ready() > 0) {
            plan.heldBack(Reason.AT_MAX, "jobs are waiting, but max is " + max);
        }
        // A host that is wanted only because the Savings Plan pays for it is not unmet demand.
        boolean prepaid =
                pool.queue().queued() == 0 && pool.savingsPlan().at(pool.now()).hosts() >= target.wanted();
        return pool.supply().ready() < (prepaid || pool.wantsOnlySpares() ? target.firm() : target.wanted())
                || jobsWaitAtMax;
    }

    private static boolean stopped(Target target) {
        return target.mode() == Target.Mode.PAUSED || target.ceiling() == 0;
    }

    /**
     * The oldest job that a new machine would help, if it has waited too long. In a pool that is paused or has a size
     * of 0, jobs are reported sooner, since no machine is coming.
     */
    private static @Nullable CiJob overdueJob(Observation pool, Target target) {

        Duration usual = stopped(target) ? PoolAlerts.LASTING : longestUsualWait(pool);
        Set<CiJob> held = new HashSet<>(pool.ci().held());
        return Lists.first(pool.ci().queued(), job -> !held.contains(job))
                .filter(job -> pool.past(job.queuedAt(), usual.minus(OVERDUE_FOR)))
                .orElse(null);
    }

    private static void unmetDemand(Observation pool, Target target, @Nullable CiJob overdue, PlanBuilder plan) {
        Duration unmetFor = longestUsualWait(pool);
        plan.alertAfter(
                overdue == null ? unmetFor : OVERDUE_FOR,
                Reason.UNMET_DEMAND,
                "pool",
                () -> (overdue == null
                                ? "The pool has been short for " + unmetFor.toMinutes() + " minutes: "
                                : "The job " + overdue.describe() + " has waited since "
                                        + Formats.time(overdue.queuedAt()) + ": ")
                        + pool.queue().queued() + " queued, " + pool.supply().ready() + " ready, " + target.wanted()
                        + " wanted, max "
                        + pool.settings().max() + ". Cause: " + plan.describeObstacles(target.whyGrow()) + ".");
        List<String> full = SubnetAddresses.of(pool.state(), pool.now()).full();
        if (!full.isEmpty()) {
            plan.obstacle(new Decision(Reason.BAD_SETUP, "no free address in " + String.join(", ", full)));
            plan.alertAfter(
                    PoolAlerts.LASTING,
                    Reason.BAD_SETUP,
                    "addresses",
                    () -> "The pool is short, and there is no free address in " + String.join(", ", full)
                            + ". Free some, or add a subnet.");
        }
    }
}

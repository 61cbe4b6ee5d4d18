package macfleet.plan.removal;

import java.util.ArrayList;
import java.util.List;
import macfleet.Lists;
import macfleet.model.Fault;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.decide.Scaler;
import macfleet.plan.observe.Observation;
import macfleet.plan.size.Target;
import macfleet.state.Drain;
import macfleet.state.Reason;

/** Scales in. Which working machines are spare depends on the kind of pool. */
record UnneededRule(Scaler scaler) implements RemovalRule {
    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Observation pool = context.pool();
        List<Removal> removals = new ArrayList<>();
        if (!drainsHang(pool)
                || pool.supply().serving() > context.sizing().target().ceiling()
                || context.growth().budget().exhausted()) {
            removals.addAll(scaler.spare(pool, context.sizing(), context.growth(), plan));
        }
        if (hasEnoughWithoutBroken(context)) {
            boolean leftToFailedChecksRule = !pool.machines().failingForPool().isEmpty();
            context.outOfService(machine -> machine.broken() && !(leftToFailedChecksRule && machine.failsCheck()))
                    .forEach(machine -> removals.add(Removal.of(
                            machine, Drain.Cause.UNNEEDED, Reason.UNNEEDED, "it does not work and is not needed")));
        } else if (pool.oneJob()) {
            // A one-job machine that never came up cannot be repaired, and would keep the room under `max` that its
            // replacement needs.
            context.outOfService(machine -> machine.has(Fault.NEVER_CAME_UP))
                    .forEach(machine -> removals.add(
                            Removal.of(machine, Drain.Cause.UNNEEDED, Reason.UNHEALTHY, "it has not come up")));
        }
        return removals;
    }

    static boolean hasEnoughWithoutBroken(RemovalContext context) {
        Target target = context.sizing().target();
        // A connector's fleet may keep more spares than it would launch.
        int enough = context.pool().settings().fleetWithConnector() ? target.grow() : target.keep();
        return context.pool().supply().serving() >= enough && target.mode() != Target.Mode.HOLDING;
    }

    /** Whether so many drains have timed out that draining more would only take more machines out of service. */
    private static boolean drainsHang(Observation pool) {
        long timedOut =
                Lists.count(pool.state().machines().drains().values(), drain -> drain.phase() == Drain.Phase.STUCK);
        return timedOut >= Math.max(2, pool.machines().serving().size());
    }
}

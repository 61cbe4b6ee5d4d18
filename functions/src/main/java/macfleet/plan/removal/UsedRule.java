package macfleet.plan.removal;

import java.time.Duration;
import java.util.List;
import macfleet.Lists;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.PoolMachine;
import macfleet.state.Drain;
import macfleet.state.Reason;
import macfleet.state.Timer;

/** Drains a one-job machine that seems to have had its job, if the CI system has long failed to confirm that the job is over. */
final class UsedRule implements RemovalRule {
    private static final Duration CONFIRMED_WITHIN = Duration.ofMinutes(20);

    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        return Lists.map(
                Lists.filter(
                        context.pool().machines().live(),
                        machine -> machine.phase() == PoolMachine.Phase.USED
                                && plan.lasted(Timer.used(machine.id()), CONFIRMED_WITHIN)),
                machine -> Removal.of(machine, Drain.Cause.UNHEALTHY, Reason.JOB_ENDED, "it will run no other job"));
    }
}

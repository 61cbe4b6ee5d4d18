package macfleet.plan.removal;

import java.util.List;
import macfleet.Lists;
import macfleet.model.Fault;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.state.Drain;
import macfleet.state.Reason;

/** Drains Spot Instances that have had an interruption notice, so that they start no new job. */
final class InterruptedRule implements RemovalRule {
    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        return Lists.map(
                context.outOfService(machine -> machine.has(Fault.INTERRUPTED)),
                machine -> Removal.of(
                        machine, Drain.Cause.INTERRUPTED, Reason.INTERRUPTED, "EC2 is taking this Spot machine back"));
    }
}

package macfleet.plan.removal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import macfleet.Lists;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.state.Drain;
import macfleet.state.ManualRequest;
import macfleet.state.Reason;

/** Drains the machines that an operator has asked to replace or hold. {@link Drains} keeps a held one until its time is up. */
final class RequestedRule implements RemovalRule {
    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Map<String, ManualRequest.OneMachine> requests =
                context.pool().snapshot().demand().override().machines();
        return requests.isEmpty()
                ? List.of()
                : Lists.map(
                        context.candidates(machine -> requests.containsKey(machine.id())),
                        machine -> Removal.of(
                                machine,
                                Drain.Cause.REPLACEMENT,
                                Reason.MANUAL,
                                requireNonNull(requests.get(machine.id()))
                                                .holds(context.pool().now())
                                        ? "it was put on hold"
                                        : "it is to be replaced"));
    }
}

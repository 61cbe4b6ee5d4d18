package macfleet.plan.removal;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.LaunchRisk;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.state.CircuitBreaker;
import macfleet.state.Drain;
import macfleet.state.Reason;

/**
 * Once the circuit breaker of a fleet with a connector has tripped, removes the machines that have not come up, of which a burst leaves
 * hundreds. It waits until one of them is late. One canary boots on for its full time, in case the image is only slow.
 */
final class FailedLaunchRule implements RemovalRule {
    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Observation pool = context.pool();
        CircuitBreaker breaker = pool.state().breaker();
        if (!breaker.tripped() || !pool.settings().fleetWithConnector()) {
            return List.of();
        }
        List<PoolMachine> notUp = context.candidates(machine -> !machine.cameUp() && !machine.failsCheck());
        Duration allowance =
                LaunchRisk.of(pool.settings(), pool.state(), pool.prices()).bootAllowance();
        if (notUp.stream().allMatch(machine -> machine.booting() && !pool.past(machine.launchedAt(), allowance))) {
            return List.of();
        }
        Optional<String> canary = notUp.stream()
                .filter(machine -> machine.serving() && machine.canary(breaker))
                .min(comparing(PoolMachine::launchedAt).thenComparing(PoolMachine::id))
                .map(PoolMachine::id);
        return notUp.stream()
                .filter(machine -> !canary.equals(Optional.of(machine.id())))
                .map(machine -> Removal.of(
                        machine, Drain.Cause.UNNEEDED, Reason.BREAKER, "the pool's new machines do not come up"))
                .toList();
    }
}

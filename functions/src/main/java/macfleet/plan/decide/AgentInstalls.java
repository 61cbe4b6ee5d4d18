package macfleet.plan.decide;

import java.util.Optional;
import macfleet.model.RunnerStatus;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.state.Action;
import macfleet.state.Decision;
import macfleet.state.HealthProbe;
import macfleet.state.Reason;

/** Plans installs of the agent in a pool with a connector. An install is also an upgrade, and the first step of a repair. */
public final class AgentInstalls {

    private AgentInstalls() {}

    /** A draining machine whose runner is down is included, since only its agent can stop an idle runner. */
    public static void plan(Observation pool, PlanBuilder plan) {
        pool.machines().live().stream()
                .filter(machine -> (machine.drain() == null || machine.health() == PoolMachine.Health.RUNNER_DOWN)
                        && pool.snapshot().health().online(machine.id())
                        && mayRetry(pool, machine))
                .flatMap(machine -> why(machine).map(why -> new Action.Probe(machine.id(), why)).stream())
                .limit(Probes.MOST_AT_ONCE)
                .forEach(plan::add);
    }

    private static boolean mayRetry(Observation pool, PoolMachine machine) {
        HealthProbe last = machine.probe();
        return last == null
                || (!last.open()
                        && pool.past(
                                last.command().sentAt(),
                                machine.pastBootGrace() && !last.passed() ? Probes.RETRY : Probes.RETRY_WHILE_BOOTING));
    }

    private static Optional<Decision> why(PoolMachine machine) {
        RunnerStatus runner = machine.runner();
        if (runner != null && runner.state() == RunnerStatus.State.DOWN && !machine.restarted()) {
            return Optional.of(new Decision(
                    Reason.RUNNER_DOWN, "restarting the agent of " + machine.id() + ": " + runner.problem()));
        }
        return runner != null && runner.needsInstall()
                ? Optional.of(new Decision(Reason.ON_ITS_WAY, "installing the agent on " + machine.id()))
                : Optional.empty();
    }
}

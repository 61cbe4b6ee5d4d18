package macfleet.cli.stack;

import java.util.Optional;
import macfleet.model.Machine;
import macfleet.model.RunnerStatus;
import macfleet.plan.observe.HealthSignals;
import macfleet.plan.observe.PoolMachine;
import macfleet.state.HealthProbe;

/** Why a machine's runner is down or never came up, and what to do about it. */
record RunnerFault(String cause, String fix) {
    /** Empty while the runner works, or still has time to start. */
    static Optional<RunnerFault> of(PoolMachine machine, HealthSignals health) {
        RunnerStatus runner = machine.runner();
        if (runner == null) {
            return Optional.empty();
        }
        boolean stopped = machine.ec2().state() == Machine.State.STOPPED;
        boolean neverCameUp =
                runner.state() == RunnerStatus.State.STARTING && machine.health() == PoolMachine.Health.NEVER_CAME_UP;
        if (!stopped && !neverCameUp && runner.state() != RunnerStatus.State.DOWN) {
            return Optional.empty();
        }
        return Optional.of(
                stopped
                        ? new RunnerFault("it is stopped", "Start it, or terminate it.")
                        : explain(machine, runner, health));
    }

    private static RunnerFault explain(PoolMachine machine, RunnerStatus runner, HealthSignals health) {
        HealthProbe install = machine.probe();
        if (runner.needsInstall() && install != null && install.failures() > 0) {
            return new RunnerFault(
                    "its agent could not be installed",
                    "Read the output of \"macfleet install\" in Run Command's history, and fix what it names in the pool's image.");
        }
        String cause = runner.problem();
        if (health.offline(machine.id())) {
            return new RunnerFault(
                    cause == null
                            ? "Systems Manager does not have it online"
                            : cause + ", and Systems Manager does not have it online",
                    "Check its status checks in EC2, its route out, and that its image runs SSM Agent.");
        }
        if (cause == null) {
            return new RunnerFault(
                    "it has had no runner online since it started",
                    "Check that it can reach the stack's endpoint and the CI system over HTTPS, and fix any error in its agent's log.");
        }
        if (cause.startsWith("its disk is full")) {
            return new RunnerFault(cause, "Give the pool a larger volume, or have its jobs leave less behind.");
        }
        if (runner.needsReboot()) {
            return new RunnerFault(cause, "macfleet drains and reboots it.");
        }
        if (cause.startsWith("it can start none") || cause.startsWith("the pool's VMs")) {
            return new RunnerFault(
                    cause,
                    "Correct the pool's vms. A private image needs ECR, and a guest needs a Mac whose macOS is at least as new.");
        }
        if (cause.startsWith("it has a runner that")) {
            return new RunnerFault(cause, "If the pool's image or user data starts it, take it out there too.");
        }
        return new RunnerFault(
                cause,
                "Check that it can reach "
                        + (cause.startsWith("its agent has") ? "the stack's endpoint" : "the CI system")
                        + " over HTTPS, and fix any error in its agent's log.");
    }
}

package macfleet.plan.alerts;

import java.time.Duration;
import macfleet.Formats;
import macfleet.model.CiStatus;
import macfleet.model.RunnerStatus;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.observe.Snapshot;
import macfleet.state.Reason;

/** Alerts on what a connector knows: the CI system's errors, jobs that no pool can run, runners that are down and jobs that overrun. */
public final class ConnectorAlerts {
    /** Another runner may have a job's labels, and is given this long to take it. */
    private static final Duration UNROUTABLE_FOR = Duration.ofMinutes(10);

    private ConnectorAlerts() {}

    public static void raise(Observation pool, PlanBuilder plan) {
        raiseForConnection(pool, plan);
        raiseForMachines(pool, plan);
    }

    public static void raiseForConnection(Observation pool, PlanBuilder plan) {
        CiStatus ci = pool.snapshot().health().ci();
        if (ci.problem() != null && pool.snapshot().configStatus() == Snapshot.ConfigStatus.CONFIGURED) {
            plan.note(Reason.CI_UNAVAILABLE, ci.problem());
            plan.alertAfter(
                    PoolAlerts.LASTING,
                    Reason.CI_UNAVAILABLE,
                    "connection",
                    () -> "Running jobs go on, but nothing is launched. " + ci.problem());
        }
        ci.imageProblems().forEach((key, text) -> plan.alert(Reason.VM_IMAGE, key, () -> text));
        ci.unroutable().stream()
                .filter(job -> pool.past(job.queuedAt(), UNROUTABLE_FOR))
                .findFirst()
                .ifPresent(job -> plan.alert(
                        Reason.NO_POOL,
                        "jobs",
                        () -> "No pool can run " + job.describe() + ", so nothing is bought for it. It asks for "
                                + Formats.quoted(String.join(", ", job.labels()))
                                + (job.publicProject()
                                        ? ", and its repository is public, which needs publicRepositories: true."
                                        : ".")));
    }

    private static void raiseForMachines(Observation pool, PlanBuilder plan) {
        Duration timeout = pool.settings().connector().orElseThrow().jobs().timeout();
        for (PoolMachine machine : pool.machines().live()) {
            RunnerStatus runner = machine.runner();
            if (runner != null && runner.state() == RunnerStatus.State.DOWN) {
                plan.alert(
                        Reason.RUNNER_DOWN,
                        machine.id(),
                        () -> machine.id() + " takes no jobs: " + runner.problem()
                                + ". macfleet restarts its agent, and then reboots or replaces it once it runs no job. `macfleet doctor` shows the agent's log.");
            } else if (runner != null && machine.busy() && pool.past(runner.since(), timeout)) {
                plan.alert(
                        Reason.JOB_TIMEOUT,
                        machine.id(),
                        () -> machine.id() + " has run "
                                + (runner.job() == null
                                        ? "one job"
                                        : runner.job().describe()) + " since " + Formats.time(runner.since())
                                + ", which is past its time limit. macfleet never ends a job: cancel it in the CI system.");
            }
        }
    }
}

package macfleet.plan.agent;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.model.CiJob;
import macfleet.model.CiWarning;
import macfleet.model.Fault;
import macfleet.model.Problem;
import macfleet.plan.alerts.DemandAlerts;
import macfleet.plan.alerts.PoolAlerts;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.OneJob;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.observe.Snapshot;
import macfleet.plan.repair.Repair;
import macfleet.state.Decision;
import macfleet.state.HealthProbe;
import macfleet.state.MachineRecord;
import macfleet.state.Reason;
import macfleet.state.runner.SlotRecord;

/** Alerts on what a connector knows: the CI system's errors, jobs that no machine would help, runners that are down and jobs that overrun. */
record ConnectorAlerts(Observation pool, ConnectorSettings connector, JobCount count, PlanBuilder plan) {
    /** A job that no new machine would help is reported after this long. Until then another runner may take it, or its turn may come. */
    private static final Duration JOB_WAITS = Duration.ofMinutes(10);

    /** After polls have worked for this long, each queued job has been read again. */
    private static final Duration READ_AGAIN_WITHIN = Duration.ofMinutes(4);

    /** One failed delivery raises no alert. */
    private static final Duration WEBHOOKS_FAIL_FOR = Duration.ofMinutes(5);

    void raiseForConnection() {
        if (pool.snapshot().configStatus() != Snapshot.ConfigStatus.CONFIGURED) {
            return;
        }
        List<String> pools = read().connection().pools();
        String problem = pool.ci().problem();
        if (problem != null) {
            plan.heldBack(Reason.CI_UNAVAILABLE, problem);
            plan.alertShared(
                    read().connection().failure() == null ? List.of() : pools,
                    PoolAlerts.LASTING,
                    Reason.CI_UNAVAILABLE,
                    "connection",
                    () -> "Running jobs go on, but nothing is launched. " + problem
                            + " `macfleet doctor` checks the connection.");
        }
        // A poll may give several warnings of one kind, such as one for each repository. Each kind makes one alert.
        Map<CiWarning.Kind, String> texts = new EnumMap<>(CiWarning.Kind.class);
        read().connection()
                .warnings()
                .forEach(warning -> texts.merge(warning.kind(), warning.text(), (first, next) -> first + " " + next));
        texts.forEach((kind, text) -> {
            switch (kind) {
                case WEBHOOKS_FAILING ->
                    plan.alertShared(pools, WEBHOOKS_FAIL_FOR, Reason.WEBHOOKS_FAILING, "connection", () -> text);
                case SOME_JOBS_UNREADABLE ->
                    plan.alertShared(pools, PoolAlerts.LASTING, Reason.CI_UNAVAILABLE, "jobs", () -> text);
                case QUEUE_PAUSED -> plan.alertShared(pools, PoolAlerts.LASTING, Reason.JOB_HELD, "queue", () -> text);
                case UNKNOWN -> {}
                case CREDENTIAL_EXPIRING ->
                    plan.alertShared(pools, Duration.ZERO, Reason.CREDENTIAL_EXPIRING, "connection", () -> text);
            }
        });
    }

    void raiseForJobs() {
        if (count.vms() != null) {
            count.vms().problems().forEach((key, text) -> plan.alert(Reason.VM_IMAGE, key, () -> text));
            if (count.vms().demand().stranded() > 0) {
                plan.heldBack(Reason.VM_IMAGE, "queued jobs need a VM image that no Mac can start");
            }
        }
        Lists.first(pool.ci().unroutable(), job -> pool.past(job.queuedAt(), JOB_WAITS))
                .ifPresent(job -> plan.alert(
                        Reason.NO_POOL,
                        "jobs",
                        () -> "No pool can run " + job.describe() + ", so nothing is bought for it: "
                                + connector.whyNot(job) + "."));
        if (pool.settings().observe()) {
            count.next().missed().describe(connector).forEach(text -> plan.note(Reason.NO_POOL, text));
        }
        heldJobs();
        otherJobs();
    }

    void raiseForMachines() {
        failedChecks();
        for (PoolMachine machine : pool.machines().live()) {
            Problem problem = machine.agent().problem();
            // A machine that was drained while it booted may never have been given the agent.
            boolean drainedAtBoot = machine.drain() != null && machine.record().boot() == MachineRecord.Boot.BOOTING;
            if (problem != null && problem.fault() != Fault.POOL_FAILS_CHECK && !machine.held() && !drainedAtBoot) {
                plan.obstacle(new Decision(Reason.RUNNER_DOWN, machine.id() + " takes no jobs"));
                // Machines with the same fault share an alert, unless each needs a person.
                plan.alert(
                        Reason.RUNNER_DOWN,
                        problem.fault() == Fault.FOREIGN_RUNNER
                                ? machine.id()
                                : problem.fault().name(),
                        () -> machine.id() + " takes no jobs: " + problem.text() + ". "
                                + Repair.of(problem.fault()).describe() + " `macfleet doctor` shows the agent's log.");
            }
            HealthProbe install = machine.probe();
            if (problem == null
                    && install != null
                    && install.failures() > 0
                    && machine.cameUp()
                    && !machine.held()
                    && machine.agent().oneJob() == OneJob.NOT_STARTED
                    && !read().upToDate(machine.id())) {
                plan.alertAfter(
                        PoolAlerts.LASTING,
                        Reason.BAD_SETUP,
                        "install",
                        () -> "The last deploy has not reached " + machine.id()
                                + ", which goes on with its old settings. Read the output of \"macfleet install\" in Run Command's history, and check the pool's proxy if it has one.");
            }
            List<RunnerSlot> slots = count.slots().on(machine.id());
            if (Lists.anyMatch(slots, slot -> slot.stuck() && !slot.used())) {
                plan.alertAfter(
                        PoolAlerts.LASTING,
                        Reason.RUNNER_DOWN,
                        "removal " + machine.id(),
                        () -> "The CI system will not remove the runner on " + machine.id()
                                + ", though it has no job, so that machine gets no new one. macfleet keeps trying. You can force the runner's removal in the CI system's settings.");
            }
            Lists.first(
                            slots,
                            slot -> slot.busy()
                                    && pool.past(
                                            slot.busySince(), connector.jobs().timeout()))
                    .ifPresent(
                            slot -> plan.alert(
                                    Reason.JOB_TIMEOUT,
                                    machine.id(),
                                    () -> machine.id() + " has run "
                                            + (slot.job() == null
                                                    ? "one job"
                                                    : slot.job().describe()) + " since "
                                            + Formats.time(slot.busySince())
                                            + ", which is past its time limit. macfleet never ends a job: cancel it in the CI system."));
            Lists.first(slots, slot -> slot.refusal().isPresent())
                    .flatMap(RunnerSlot::refusal)
                    .filter(refusal -> pool.ci().problem() == null)
                    .ifPresent(refusal -> plan.alertAfter(
                            PoolAlerts.LASTING,
                            Reason.CI_UNAVAILABLE,
                            machine.id(),
                            () -> machine.id() + " gets no runner, though other machines do. " + refusal.message()));
        }
    }

    /** Raises one alert for the whole pool, and a new alert if the checks still fail after a deploy. */
    private void failedChecks() {
        List<PoolMachine> failing = pool.machines().failingForPool();
        if (failing.isEmpty()) {
            return;
        }
        PoolMachine first = failing.get(0);
        String text = first.id() + " takes no jobs: "
                + requireNonNull(first.breakdown()).problem().text();
        plan.obstacle(new Decision(Reason.CHECK_FAILED, text));
        plan.alert(
                Reason.CHECK_FAILED,
                String.valueOf(read().reports()
                        .getOrDefault(first.id(), SlotRecord.NONE)
                        .installId()),
                () -> text + ". A new machine would fail too, so the pool does not grow. "
                        + Repair.of(Fault.POOL_FAILS_CHECK).describe() + " `macfleet doctor` shows every check.");
    }

    /** Jobs that take turns, as in a matrix with {@code max-parallel}, are ordinary, and are reported only if one waits very long. */
    private void heldJobs() {
        // While the API cannot be read, a job that has ended or has started elsewhere may still be stored as queued.
        boolean mayBeStale = read().connection().failure() != null
                || Lists.anyMatch(
                        read().connection().warnings(),
                        warning -> warning.kind() == CiWarning.Kind.SOME_JOBS_UNREADABLE);
        if (count.held().isEmpty() || mayBeStale) {
            return;
        }
        CiJob oldest = count.held().get(0);
        String text = "The CI system gives "
                + (count.held().size() == 1 ? "" : Formats.count(count.held().size(), "queued job") + ", such as ")
                + oldest.describe() + (count.held().size() == 1 ? "" : ",")
                + " to no runner, though a matching one was online and idle. Nothing is bought for a job that is held back, and one runner is kept for it.";
        Duration usual = count.next().held().allowed() > 0 ? DemandAlerts.longestUsualWait(pool) : JOB_WAITS;
        if (pool.past(oldest.queuedAt(), usual.minus(READ_AGAIN_WITHIN))) {
            plan.alertAfter(
                    READ_AGAIN_WITHIN,
                    Reason.JOB_HELD,
                    "jobs",
                    () -> text + " It was queued at " + Formats.time(oldest.queuedAt())
                            + ". Check for a limit on parallel jobs, a concurrency group, and whether its repository may use the pool's runners.");
        }
        if (!pool.past(oldest.queuedAt(), usual)) {
            plan.note(Reason.JOB_HELD, text);
        }
    }

    private void otherJobs() {
        if (read().otherJobs().isEmpty()) {
            return;
        }
        CiJob example = read().otherJobs().get(0);
        String text =
                "The pool's runners have " + Formats.count(read().otherJobs().size(), "job") + " that "
                        + (read().otherJobs().size() == 1 ? "is" : "are") + " not its own, such as "
                        + example.describe() + " with the labels " + Formats.quoted(String.join(", ", example.labels()))
                        + ". The pool does not grow for such jobs.";
        plan.heldBack(Reason.OTHER_JOBS, text);
        CiJob waiting = pool.ci().oldestQueued();
        plan.alertAfter(
                waiting != null && pool.past(waiting.queuedAt(), JOB_WAITS) ? Duration.ZERO : PoolAlerts.LASTING,
                Reason.OTHER_JOBS,
                "jobs",
                () -> text
                        + " A runner is given any job whose labels it has, so have each job ask for a label that only its own pool has.");
    }

    private ConnectorSnapshot read() {
        return pool.snapshot().connector();
    }
}

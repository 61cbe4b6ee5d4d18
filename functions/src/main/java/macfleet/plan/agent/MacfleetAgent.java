package macfleet.plan.agent;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.demand.DemandReadings;
import macfleet.demand.QueueCounts;
import macfleet.demand.QueueDemand;
import macfleet.demand.Supply;
import macfleet.model.CiJob;
import macfleet.model.CiStatus;
import macfleet.model.Fault;
import macfleet.model.Machine;
import macfleet.model.Problem;
import macfleet.model.Tags;
import macfleet.plan.decide.Agents;
import macfleet.plan.decide.Budget;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.decide.Scaler;
import macfleet.plan.observe.AgentStatus;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.plan.observe.HostInventory;
import macfleet.plan.observe.MachineInventory;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.OneJob;
import macfleet.plan.observe.Snapshot;
import macfleet.plan.size.HostLimit;
import macfleet.plan.size.Sizing;
import macfleet.plan.size.Target;
import macfleet.policy.DemandHistory;
import macfleet.policy.Policy;
import macfleet.policy.Recommendation;
import macfleet.policy.spares.JobArrivals;
import macfleet.state.Decision;
import macfleet.state.Drain;
import macfleet.state.HealthProbe;
import macfleet.state.MachineRecord;
import macfleet.state.MetricFaults;
import macfleet.state.PoolState;
import macfleet.state.Reason;
import org.jspecify.annotations.Nullable;

/** Plans for machines that run macfleet's agent. The connector knows each job and each runner, so nothing is guessed from counts. */
public final class MacfleetAgent implements Agents {
    /** Far longer than a job may run by default. */
    public static final Duration DRAIN_TIMEOUT = Duration.ofDays(2);

    /**
     * A pass can list a machine that was launched after it read the pool's purchases, so the unknown-machine alert
     * waits this long.
     */
    private static final Duration UNKNOWN_MACHINE_FOR = Duration.ofMinutes(2);

    /** An agent may go on reporting for this long after its machine was told to reboot. */
    private static final Duration REBOOTS_WITHIN = Duration.ofMinutes(5);

    /** A machine is enrolled within this long of its launch, by the launch step or else by the next pass. */
    private static final Duration ENROLLED_WITHIN = Duration.ofMinutes(2);

    private static final Duration PILED_UP_AFTER = Duration.ofHours(2);

    /** A backlog of which no job starts for this long is waiting behind long builds, and is weighed like any other queue. */
    private static final Duration BACKLOG_STANDS_STILL_AFTER = Duration.ofHours(1);

    /** Of several slots' problems, the one that comes first in {@link Fault} is the most specific. */
    private static final Comparator<Problem> MOST_SPECIFIC =
            comparing(Problem::fault).thenComparing(Problem::since);

    private final PoolSettings settings;
    private final ConnectorSettings connector;
    private final Snapshot snapshot;
    private final JobCount count;
    private final CiStatus ci;
    private final Set<String> draining;

    /** All slots, including those of ended one-job machines, which {@code count} leaves out. */
    private final PoolSlots everySlot;

    private final CheckFaults checks;

    public MacfleetAgent(PoolSettings settings, PoolState stored, Snapshot snapshot) {
        ConnectorSnapshot read = snapshot.connector();
        this.settings = settings;
        this.connector = settings.connector().orElseThrow();
        this.snapshot = snapshot;
        this.draining = stored.machines().drains().keySet();
        // A one-job machine powers off without a last report, so its slot would count as a running job.
        Set<String> ended = new HashSet<>();
        if (connector.jobs().oneJob()) {
            ended.addAll(Lists.filter(read.access().keySet(), stored.machines()::ended));
            for (Machine machine : snapshot.machines()) {
                if ((machine.state() == Machine.State.ENDED || machine.state() == Machine.State.STOPPED)
                        && read.access().containsKey(machine.id())) {
                    ended.add(machine.id());
                }
            }
        }
        this.count = JobCount.of(
                settings,
                ended.isEmpty() ? read : read.without(ended),
                stored.demand().emptying(),
                snapshot.now());
        this.everySlot = ended.isEmpty() ? count.slots() : PoolSlots.of(connector, read, snapshot.now());
        this.checks = new CheckFaults(settings, snapshot, everySlot);
        this.ci = new CiStatus(
                Optional.ofNullable(read.connection().failure())
                        .or(() -> Optional.ofNullable(read.connection().refusal()))
                        .or(count.slots()::sharedProblem)
                        .orElse(null),
                count.queued(),
                count.held(),
                Lists.filter(
                        read.unrunnable(),
                        job -> job.status() == CiJob.Status.QUEUED
                                && (connector.selfHosted(job) || connector.mayTake(job))));
    }

    /**
     * User data starts the agent without Systems Manager. But a drain needs Run Command, so a machine that Systems
     * Manager lists as offline is usable only if it is a one-job machine, which powers itself off.
     */
    private boolean reachable(String machineId) {
        return connector.jobs().oneJob() || !snapshot.health().offline(machineId);
    }

    @Override
    public boolean cameUp(String machineId) {
        return reachable(machineId)
                && !has(machineId, RunnerSlot.State.DOWN)
                && (has(machineId, RunnerSlot.State.BUSY)
                        || (has(machineId, RunnerSlot.State.IDLE) && !has(machineId, RunnerSlot.State.WAITING)));
    }

    /** A machine is not to blame for having no runner while it prepares or is drained, or while the CI system gives none. */
    @Override
    public boolean knownDown(String machineId) {
        if (reachable(machineId) && Lists.anyMatch(count.slots().on(machineId), RunnerSlot::delayedByChecks)) {
            return false;
        }
        boolean refused = draining.contains(machineId)
                || (has(machineId, RunnerSlot.State.WAITING) && !has(machineId, RunnerSlot.State.DOWN));
        return snapshot.health().offline(machineId) || (!cameUp(machineId) && !refused && ci.problem() == null);
    }

    @Override
    public OneJob oneJob(Machine machine) {
        List<RunnerSlot> slots = everySlot.on(machine.id());
        RunnerSlot slot = slots.isEmpty() ? null : slots.get(0);
        if (machine.state() == Machine.State.STOPPED
                && (slot == null ? connector.jobs().oneJob() : slot.oneJob())) {
            return OneJob.OVERDUE;
        } else if (slot == null || !slot.used()) {
            return OneJob.NOT_STARTED;
        }
        return slot.overdue() ? OneJob.OVERDUE : slot.busy() ? OneJob.RUNNING : OneJob.USED;
    }

    @Override
    public boolean startedItsOneJob(String machineId) {
        return Lists.anyMatch(everySlot.on(machineId), slot -> slot.oneJob() && slot.startedJob());
    }

    @Override
    public boolean oneJobMachines() {
        return connector.jobs().oneJob();
    }

    @Override
    public boolean reports(String machineId) {
        return Lists.anyMatch(everySlot.on(machineId), slot -> !slot.report().silent(snapshot.now()));
    }

    /**
     * The machine must also have been enrolled at its launch. One that was launched before the pool had a connector may
     * run the user's own agent, which macfleet cannot see.
     */
    @Override
    public boolean refusedItsFirstRunner(Machine machine) {
        return machine.purchase() != null
                && Lists.anyMatch(
                        everySlot.on(machine.id()),
                        slot -> slot.oneJob()
                                && slot.access().draining()
                                && slot.report().runner() == null
                                && slot.report().foreignAt().equals(Instant.EPOCH)
                                && slot.access()
                                        .since()
                                        .isBefore(machine.launchedAt().plus(ENROLLED_WITHIN)));
    }

    @Override
    public boolean toldToPowerOffUnused(String machineId) {
        return everySlot.on(machineId).stream()
                .map(RunnerSlot::report)
                .anyMatch(report -> report.shutdownAt() != null
                        && (report.runner() == null || report.runner().unused()));
    }

    @Override
    public Optional<Instant> tookWaitingJobAt(String machineId) {
        return everySlot.on(machineId).stream()
                .filter(slot -> slot.job() != null
                        && !slot.job()
                                .queuedAt()
                                .isAfter(requireNonNull(slot.report().runner()).issuedAt()))
                .flatMap(slot -> Stream.ofNullable(requireNonNull(slot.job()).startedAt()))
                .findFirst();
    }

    @Override
    public JobArrivals arrivals() {
        return count.next().arrivals();
    }

    @Override
    public AgentStatus status(Machine machine, PoolState state) {
        List<RunnerSlot> slots = count.slots().on(machine.id());
        int jobs = Lists.count(slots, RunnerSlot::busy);
        OneJob oneJob = oneJob(machine);
        return new AgentStatus(
                oneJob == OneJob.NOT_STARTED ? problem(machine, state) : null,
                cameUp(machine.id()) && checks.passes(machine.id()),
                jobs,
                jobs == 0,
                jobs > 0 ? AgentStatus.DespiteDrain.FINISHES_JOB : AgentStatus.DespiteDrain.NOTHING,
                oneJob,
                Lists.anyMatch(slots, RunnerSlot::unkilled)
                        && Lists.allMatch(
                                slots,
                                slot -> slot.access().draining()
                                        && !slot.report().mayHaveForeignRunner()
                                        && (slot.unkilled() || slot.empty())));
    }

    @Override
    public QueueCounts queue(PoolState state, MachineInventory machines, HostInventory hosts, Supply supply) {
        return DemandReadings.fresh(count.next().counts(), snapshot.now())
                .map(samples -> DemandHistory.merge(
                        List.of(samples),
                        snapshot.now().truncatedTo(ChronoUnit.MINUTES).minus(Policy.RECENT)))
                .map(samples -> new QueueCounts(
                        samples,
                        samples.endingWith(count.queued().size(), count.running()),
                        count.idleRunner(),
                        MetricFaults.NONE))
                .orElseGet(() -> QueueCounts.missing(state.demand().metricFaults(), snapshot.now()));
    }

    @Override
    public CiStatus ci() {
        return ci;
    }

    @Override
    public String proofOfLaunch() {
        return "its runner is online";
    }

    @Override
    public boolean drainCoversOtherAgents() {
        return false;
    }

    @Override
    public Duration drainTimeout() {
        return DRAIN_TIMEOUT;
    }

    @Override
    public QueueAsk ask(Observation pool, QueueDemand queue) {
        Optional<Recommendation> wanted = queue.recommend(pool.queue(), pool.supply(), pool.now());
        return new QueueAsk(
                wanted.map(size -> count.held().isEmpty()
                        ? size
                        : size.atLeast(1, "one runner is kept for the jobs that the CI system holds back")),
                pool.state().demand().withStall(null).withBacklog(null),
                Map.of(),
                wanted.filter(size -> size.grow() > pool.supply().serving())
                        .map(size -> hostLimit(pool, queue))
                        .orElse(null));
    }

    @Override
    public Set<String> drainsToCancel(Observation pool, Sizing sizing, Scaler scaler) {
        return DrainCancellations.select(pool, sizing, scaler);
    }

    @Override
    public void prepareMachines(Observation pool, Sizing sizing, PlanBuilder plan) {
        AgentInstalls.plan(pool, plan);
        new ConnectorAlerts(pool, connector, count, plan).raiseForMachines();
    }

    @Override
    public Set<String> drainsToDelay(
            Observation pool, Target target, Budget budget, Map<String, Removal> removals, PlanBuilder plan) {
        return Emptying.select(pool, target, budget, removals, plan);
    }

    @Override
    public void allowOrRefuseRunners(Observation pool, Map<String, Drain> drains, PlanBuilder plan) {
        DrainCancellations.plan(pool, drains, plan);
    }

    /** A disowned pool raises no alert about its connection, whose credentials may have been removed on purpose. */
    @Override
    public void alert(Observation pool, Sizing sizing, PlanBuilder plan) {
        ConnectorAlerts alerts = new ConnectorAlerts(pool, connector, count, plan);
        if (sizing.target().mode() != Target.Mode.DISOWNING) {
            alerts.raiseForConnection();
        }
        alerts.raiseForJobs();
        for (String id : snapshot.unknownMachines()) {
            plan.alertAfter(
                    UNKNOWN_MACHINE_FOR,
                    Reason.UNKNOWN_MACHINE,
                    id,
                    () -> id + " has the pool's " + Tags.POOL
                            + " tag, but macfleet did not launch or adopt it. It gets no agent and no job, and macfleet will not end it. Find in CloudTrail who tagged it, and then remove the tag or terminate it.");
        }
    }

    /**
     * A Mac pool uses the hosts that it already has for any job, but buys a host only for a job that has stayed queued.
     */
    private @Nullable HostLimit hostLimit(Observation pool, QueueDemand queue) {
        QueueCounts counts = pool.queue();
        DemandHistory jobs = counts.jobs();
        int usual = settings.mac().isPresent() && piledUp(pool) ? queue.sizing().usualSize(Duration.ofDays(1)) : 0;
        if (usual > 0
                && !(jobs != null
                        && jobs.lastRunning() > 0
                        && pool.past(jobs.lastStartOrEnd(), BACKLOG_STANDS_STILL_AFTER))) {
            return new HostLimit(
                    usual + 1,
                    new Decision(
                            Reason.QUEUE,
                            "the jobs that piled up for hours get at most " + Formats.count(usual + 1, "host")));
        }
        if (settings.mac().isEmpty() || jobs == null || count.demand().justQueued() == 0) {
            return null;
        }
        DemandHistory lasting =
                jobs.endingWith(Math.max(0, jobs.lastQueued() - count.demand().justQueued()), jobs.lastRunning());
        int grow = queue.recommend(
                        new QueueCounts(lasting, lasting, counts.idle(), counts.faults()), pool.supply(), pool.now())
                .orElseThrow()
                .grow();
        return new HostLimit(
                pool.hosts().held() + Math.max(0, grow - pool.supply().serving()),
                new Decision(
                        Reason.NOT_YET,
                        "a host is bought only for a job that has stayed queued for "
                                + JobCount.STAYS_QUEUED.toSeconds() + " seconds"));
    }

    private @Nullable Problem problem(Machine machine, PoolState state) {
        String machineId = machine.id();
        MachineRecord record = requireNonNull(state.machines().byId().get(machineId));
        Problem problem = null;
        for (RunnerSlot slot : count.slots().on(machineId)) {
            // Enrolment starts the clock for an agent's first report, and a Mac can take longer than that to boot.
            // So a slot that has never reported is no problem until its machine has come up.
            Problem ofSlot = slot.reported() || record.boot() == MachineRecord.Boot.UP ? slot.problem() : null;
            if (ofSlot != null && (problem == null || MOST_SPECIFIC.compare(ofSlot, problem) < 0)) {
                problem = ofSlot;
            }
        }
        if (problem != null && problem.fault().failedCheck()) {
            boolean fromBeforeReboot = !record.reboots().isEmpty()
                    && Lists.allMatch(
                            count.slots().on(machineId),
                            slot -> slot.report()
                                    .at()
                                    .isBefore(record.startedAt().plus(REBOOTS_WITHIN)));
            return fromBeforeReboot
                    ? null
                    : new Problem(checks.faultOf(machine, record, state.launchSpec()), problem.text(), problem.since());
        }
        if (problem == null
                && (record.boot() != MachineRecord.Boot.FAILED
                        || !snapshot.health().online(machineId))) {
            return null;
        }
        HealthProbe install = state.machines().probes().get(machineId);
        if (install != null && install.failures() > 0 && !snapshot.connector().upToDate(machineId)) {
            return new Problem(Fault.INSTALL_FAILS, "its agent could not be installed", record.startedAt());
        }
        return requireNonNullElse(
                problem,
                new Problem(Fault.NO_RUNNER_YET, "it has had no runner online since it started", record.startedAt()));
    }

    /** Whether the queue is left over from hours in which no job started, as after an outage. A host for each job would then idle for a day. */
    private boolean piledUp(Observation pool) {
        Set<CiJob> held = new HashSet<>(count.held());
        return Lists.count(count.queued(), job -> !held.contains(job) && pool.past(job.queuedAt(), PILED_UP_AFTER))
                > pool.hosts().held();
    }

    private boolean has(String machineId, RunnerSlot.State state) {
        for (RunnerSlot slot : count.slots().on(machineId)) {
            if (slot.state() == state) {
                return true;
            }
        }
        return false;
    }
}

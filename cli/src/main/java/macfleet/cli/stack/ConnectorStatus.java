package macfleet.cli.stack;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import macfleet.config.ConnectorSettings;
import macfleet.model.CiJob;
import macfleet.model.CiStatus;
import macfleet.model.RunnerStatus;
import macfleet.plan.decide.Plan;
import macfleet.plan.observe.HealthSignals;
import macfleet.plan.observe.PoolMachine;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} shows of a pool's connector. Its JSON is public.
 *
 * @param problem why no new machine could get a runner now
 * @param unroutable the oldest few of the connection's queued jobs that no pool can run
 */
record ConnectorStatus(
        String connection,
        @Nullable String problem,
        @Nullable QueuedJob oldestQueued,
        List<QueuedJob> unroutable,
        List<MachineRunner> runners) {
    /** A job, and how long it has waited so far. */
    record QueuedJob(CiJob job, long waitSeconds) {
        static QueuedJob of(CiJob job, Instant now) {
            return new QueuedJob(
                    job, Math.max(0, Duration.between(job.queuedAt(), now).toSeconds()));
        }
    }

    /** {@code since} is when it started its job or went down, and {@code problem} is why it is down or waiting. A Mac with VMs has one of these for each slot, with the label of its {@code image}. */
    record MachineRunner(
            String machine,
            String state,
            boolean draining,
            @Nullable Instant since,
            @Nullable CiJob job,
            @Nullable String problem,
            @Nullable String image) {}

    static ConnectorStatus of(Plan plan, ConnectorSettings connector) {
        HealthSignals health = plan.observed().snapshot().health();
        Instant now = plan.observed().snapshot().now();
        CiStatus ci = health.ci();
        return new ConnectorStatus(
                connector.connection(),
                ci.problem(),
                ci.oldestQueued() == null ? null : QueuedJob.of(ci.oldestQueued(), now),
                ci.unroutable().stream().map(job -> QueuedJob.of(job, now)).toList(),
                plan.observed().machines().live().stream()
                        .sorted(comparing(PoolMachine::launchedAt).thenComparing(PoolMachine::id))
                        .flatMap(machine -> runners(machine, health))
                        .toList());
    }

    private static Stream<MachineRunner> runners(PoolMachine machine, HealthSignals health) {
        RunnerStatus runner = requireNonNullElse(machine.runner(), RunnerStatus.NO_AGENT);
        Optional<RunnerFault> fault = RunnerFault.of(machine, health);
        List<RunnerStatus.Slot> slots = runner.slots().isEmpty()
                ? List.of(new RunnerStatus.Slot(runner.state(), runner.since(), null, runner.job(), false))
                : runner.slots();
        return slots.stream()
                .map(slot -> new MachineRunner(
                        machine.id(),
                        (fault.isPresent()
                                                && (slot.state() != RunnerStatus.State.BUSY
                                                        || runner.slots().isEmpty())
                                        ? RunnerStatus.State.DOWN
                                        : slot.state())
                                .name()
                                .toLowerCase(Locale.ROOT),
                        machine.drain() != null || runner.draining(),
                        slot.state() == RunnerStatus.State.BUSY || slot.state() == RunnerStatus.State.DOWN
                                ? slot.since()
                                : null,
                        slot.job(),
                        fault.map(RunnerFault::cause).orElse(runner.problem()),
                        slot.image()));
    }
}

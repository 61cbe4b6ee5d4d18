package macfleet.connector;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import macfleet.connector.vms.PoolSlot;
import macfleet.connector.vms.SlotState;
import macfleet.model.CiJob;

/**
 * What one pool's agents have reported.
 *
 * @param reports by {@link RunnerReport#name}
 * @param running likewise, the jobs that the CI system says they run
 */
record PoolRunners(Map<String, RunnerReport> reports, Map<String, CiJob> running, Instant now) {
    /** If every agent falls silent, the endpoint is the likelier cause for this long, and new machines would not help. */
    private static final Duration ENDPOINT_SUSPECT_FOR = Duration.ofHours(1);

    /** Likewise for the CI system, if every runner goes offline in it. */
    private static final Duration CI_SYSTEM_SUSPECT_FOR = Duration.ofHours(3);

    /** By then a lost event has been sent again, or the job has been read from the API. */
    private static final Duration START_KNOWN_WITHIN = Duration.ofMinutes(5);

    /** A job is running only while its machine still has that runner, so a lost last event counts for nothing. */
    static PoolRunners of(
            String pool,
            Map<String, AgentAccess> access,
            Map<String, RunnerReport> all,
            Map<String, CiJob> byRunner,
            Instant now) {
        Map<String, RunnerReport> reports = new TreeMap<>();
        Map<String, CiJob> running = new HashMap<>();
        all.forEach((id, report) -> {
            AgentAccess granted = access.get(RunnerReport.machineId(id));
            if (granted != null && granted.pool().equals(pool)) {
                reports.put(id, report);
                CiJob job = report.runner() == null
                        ? null
                        : byRunner.get(report.runner().id().name());
                if (job != null && report.activity() != AgentRequest.Runner.NONE) {
                    running.put(id, job);
                }
            }
        });
        return new PoolRunners(reports, running, now);
    }

    /** The VM slots of the machines that are reporting and are not being drained. */
    List<PoolSlot> slots(Map<String, AgentAccess> access) {
        List<PoolSlot> slots = new ArrayList<>();
        reports.forEach((name, report) -> {
            SlotState slot = report.slot();
            String machineId = RunnerReport.machineId(name);
            if (slot != null
                    && !report.silent(now)
                    && !requireNonNull(access.get(machineId)).draining()) {
                boolean busy = report.activity() == AgentRequest.Runner.BUSY || running.containsKey(name);
                slots.add(
                        slot.next() != null || busy || report.runner() == null
                                ? new PoolSlot(machineId, slot.images(), busy ? null : slot.next(), now)
                                : new PoolSlot(
                                        machineId,
                                        slot.images(),
                                        report.image(),
                                        report.runner().issuedAt()));
            }
        });
        return slots;
    }

    int busy() {
        return running.size() + (int) busyWithUnknownJob().count();
    }

    /** The runners whose job's start only their machine has reported. Those rows are still queued, and must not count twice. */
    List<RunnerReport> justStarted() {
        return busyWithUnknownJob()
                .filter(report -> Stream.ofNullable(report.runner())
                        .map(IssuedRunner::busySince)
                        .anyMatch(since -> since != null && now.isBefore(since.plus(START_KNOWN_WITHIN))))
                .toList();
    }

    /** A failure that is not one machine's, and that a new machine would share. */
    Optional<String> sharedProblem() {
        Collection<RunnerReport> all = reports.values();
        if (all.stream().allMatch(report -> report.silent(now))
                && machines(report -> report.at().isAfter(now.minus(ENDPOINT_SUSPECT_FOR))) > 1) {
            return Optional.of("No agent has reached the stack's endpoint for " + RunnerReport.SILENT_AFTER.toMinutes()
                    + " minutes.");
        }
        List<RunnerReport> notBusy = all.stream()
                .filter(report -> report.activity() != AgentRequest.Runner.BUSY)
                .toList();
        if (machines(report -> report.activity() != AgentRequest.Runner.BUSY) > 1
                && notBusy.stream().allMatch(report -> report.wentOfflineSince(now.minus(CI_SYSTEM_SUSPECT_FOR)))) {
            return Optional.of("The CI system shows all of the pool's idle runners as offline.");
        }
        return all.stream()
                .filter(report -> !report.silent(now))
                .flatMap(report -> Stream.ofNullable(report.ciFailure()))
                .filter(failure -> now.isBefore(failure.retryAt().plus(RunnerReport.SILENT_AFTER)))
                .map(CiFailure::message)
                .findFirst();
    }

    private Stream<RunnerReport> busyWithUnknownJob() {
        return reports.entrySet().stream()
                .filter(each -> !running.containsKey(each.getKey()))
                .map(Map.Entry::getValue)
                .filter(report -> report.activity() == AgentRequest.Runner.BUSY && !report.silent(now));
    }

    private long machines(Predicate<RunnerReport> which) {
        return reports.entrySet().stream()
                .filter(each -> which.test(each.getValue()))
                .map(each -> RunnerReport.machineId(each.getKey()))
                .distinct()
                .count();
    }
}

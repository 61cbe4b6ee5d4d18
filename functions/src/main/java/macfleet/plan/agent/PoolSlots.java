package macfleet.plan.agent;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.config.VmSettings;
import macfleet.model.CiJob;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.state.runner.CiFailure;
import macfleet.state.runner.IssuedRunner;
import macfleet.state.runner.RunnerActivity;
import macfleet.state.runner.RunnerEnd;
import macfleet.state.runner.SlotRecord;

/** A pool's runner slots, joined with the jobs that run on them. */
public record PoolSlots(Map<String, List<RunnerSlot>> byMachine, List<RunnerSlot> all, Instant now) {
    /**
     * If all of a pool's agents fall silent, the agents' API is taken to be at fault for this long, so no machine is
     * launched.
     */
    private static final Duration ENDPOINT_SUSPECT_FOR = Duration.ofHours(1);

    /** If the CI system lists all idle runners as offline, it is taken to be at fault for this long. */
    private static final Duration CI_SYSTEM_SUSPECT_FOR = Duration.ofHours(3);

    /** A runner that was created this recently shows that the CI system still registers runners. */
    private static final Duration MADE_LATELY = Duration.ofMinutes(5);

    public static PoolSlots of(ConnectorSettings pool, ConnectorSnapshot read, Instant now) {
        Map<String, CiJob> byRunner = new HashMap<>();
        for (List<CiJob> jobs : List.of(read.jobs(), read.otherJobs())) {
            for (CiJob job : jobs) {
                if (job.status() == CiJob.Status.RUNNING && job.runnerName() != null) {
                    byRunner.put(job.runnerName(), job);
                }
            }
        }
        Map<String, List<RunnerSlot>> byMachine = new LinkedHashMap<>();
        List<RunnerSlot> all = new ArrayList<>();
        read.access().forEach((machineId, access) -> {
            List<RunnerSlot> slots = new ArrayList<>(1);
            for (int index = 0; index < VmSettings.MOST_PER_MAC; index++) {
                String name = SlotRecord.name(machineId, index);
                SlotRecord report = read.reports().getOrDefault(name, SlotRecord.NONE);
                boolean oneJob = report.oneJob(pool);
                // If the agent reports no runner, the slot has no job, even if the job's "completed" event was lost. A
                // one-job machine's report is not trusted for this, since its job may have root.
                CiJob job = report.runner() == null || (report.activity() == RunnerActivity.NONE && !oneJob)
                        ? null
                        : byRunner.get(report.runner().id().name());
                RunnerEnd end = read.runnerEnds().get(name);
                RunnerSlot slot = new RunnerSlot(
                        name, access, report, job, end != null && end.isOf(report) ? end : null, oneJob, now);
                // A second slot that is being added or has been taken away matters only while it runs a job.
                if (index == 0
                        || (slot.busy() && report.runner() != null)
                        || (index < pool.jobs().vmSlots() && (read.upToDate(machineId) || !report.silent(now)))) {
                    slots.add(slot);
                }
            }
            byMachine.put(machineId, slots);
            all.addAll(slots);
        });
        return new PoolSlots(byMachine, all, now);
    }

    /** Empty until the machine is enrolled. */
    public List<RunnerSlot> on(String machineId) {
        return byMachine.getOrDefault(machineId, List.of());
    }

    /**
     * A problem that would leave a new machine without a runner too, such as an outage of the CI system. A failure on
     * just one of several machines does not count.
     */
    Optional<String> sharedProblem() {
        List<RunnerSlot> reported = Lists.filter(all, slot -> slot.reported() && !slot.used());
        if (reported.isEmpty()) {
            return Optional.empty();
        }
        if (Lists.allMatch(reported, slot -> slot.report().silent(now))
                && onSeveralMachines(
                        Lists.filter(reported, slot -> slot.report().at().isAfter(now.minus(ENDPOINT_SUSPECT_FOR))))) {
            return Optional.of("No agent has reached the stack's endpoint for " + SlotRecord.SILENT_AFTER.toMinutes()
                    + " minutes.");
        }
        List<RunnerSlot> notBusy = Lists.filter(reported, slot -> !slot.busy());
        if (Lists.allMatch(notBusy, slot -> slot.report().wentOfflineSince(now.minus(CI_SYSTEM_SUSPECT_FOR)))
                && onSeveralMachines(notBusy)) {
            return Optional.of("The CI system shows all of the pool's idle runners as offline.");
        }
        List<RunnerSlot> refused = Lists.filter(
                notBusy,
                slot -> slot.refusal().filter(failure -> !failure.briefLimit()).isPresent());
        boolean widespread = refused.size() == reported.size() || onSeveralMachines(refused);
        return Lists.first(refused, slot -> widespread && !Lists.anyMatch(reported, this::hasRunnerLately))
                .flatMap(RunnerSlot::refusal)
                .map(CiFailure::message);
    }

    private boolean hasRunnerLately(RunnerSlot slot) {
        IssuedRunner runner = slot.report().runner();
        return runner != null
                && slot.report().ciFailure() == null
                && (slot.idleRunner().isPresent() || runner.issuedAt().isAfter(now.minus(MADE_LATELY)));
    }

    private static boolean onSeveralMachines(List<RunnerSlot> slots) {
        return Lists.anyMatch(
                slots, slot -> !slot.machineId().equals(slots.get(0).machineId()));
    }
}

package macfleet.connector.runners;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import macfleet.Lists;
import macfleet.ci.CiException;
import macfleet.ci.RunnerRemoval;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorReadings;
import macfleet.connector.ConnectorTable;
import macfleet.plan.agent.RunnerSlot;
import macfleet.state.runner.IssuedRunner;
import macfleet.state.runner.RunnerEnd;
import macfleet.state.runner.SlotRecord;

/** One pass's calls to the CI systems about runners that their machines have not ended. An ordinary job needs none. */
public final class RunnerSweep {
    /** How long a machine has to clean up or power off by itself, once its job is over. */
    private static final Duration GRACE = Duration.ofMinutes(3);

    /**
     * If a slot is busy for this long with no event that names its job, the CI system is asked about its runner, and
     * again at this interval.
     */
    private static final int ASK_EVERY_MINUTES = 7;

    /** By then the CI system has dropped an offline runner by itself. */
    private static final Duration REMOVAL_TRIED_FOR = Duration.ofDays(1);

    /** A pass's copy of the machines' reports is at most this old, so it may lack a runner that was taken since. */
    private static final Duration LONGEST_PASS = Duration.ofMinutes(5);

    /** The most calls to each connection, which keeps a pass short and within the rate limits. */
    private static final int MOST_CALLS = 20;

    private final ConnectorTable table;
    private final CiSystems systems;
    private final Instant now;

    /** By connection. A failure uses up that connection's calls, since each could take seconds. */
    private final Map<String, Integer> calls = new HashMap<>();

    public RunnerSweep(ConnectorTable table, CiSystems systems, Instant now) {
        this.table = table;
        this.systems = systems;
        this.now = now;
    }

    /**
     * Asks the CI system whether a job is over, for a slot that still has that job's runner. A call that fails confirms
     * nothing.
     */
    public void confirmEnd(RunnerSlot slot) {
        IssuedRunner runner = slot.report().runner();
        RunnerEnd end = slot.end();
        if (runner == null || slot.job() != null || !(slot.awaitsEnd() || slot.abandoned()) || !mayCall(runner)) {
            return;
        }
        try {
            if (end == null && askingDue(runner)) {
                if (slot.abandoned() ? remove(runner) != RunnerRemoval.BUSY : hasEnded(runner)) {
                    table.runnerEnds.put(slot.name(), new RunnerEnd(runner.id().name(), now, false));
                }
            } else if (end != null && !now.isBefore(end.at().plus(GRACE)) && remove(runner) != RunnerRemoval.BUSY) {
                // The runner had to be removed first: one whose job was cancelled as it began can be given another job.
                table.confirmedEnds.put(slot.name(), new RunnerEnd(end.runner(), now, true));
            }
        } catch (CiException e) {
            count(runner, MOST_CALLS);
        }
    }

    /** Refuses a machine new runners, and removes its runner unless that has a job. Its agent need not be reachable. */
    public void stopJobs(String machineId) {
        table.setDraining(machineId, true, false);
        table.reports
                .get(machineId)
                .map(SlotRecord::runner)
                .filter(runner -> !runner.removed() && runner.busySince() == null)
                .ifPresent(this::remove);
    }

    /** Deletes the items of the machines that are {@code gone}, after removing any runner that they left in the CI system. */
    public void removeRunners(ConnectorReadings read, Predicate<String> gone) {
        read.reports().forEach((name, report) -> {
            if (gone.test(SlotRecord.machineId(name))
                    && leavesNoRunner(
                            report,
                            read.runnerEnds().containsKey(name)
                                    && requireNonNull(read.runnerEnds().get(name))
                                            .isOf(report))) {
                if (report.runner() != null && report.runner().settings().jobs().oneJob()) {
                    table.jobs.forgetStartBy(report.runner().id().name());
                }
                table.reports.delete(name);
            }
        });
        Lists.filter(read.runnerEnds().keySet(), name -> gone.test(SlotRecord.machineId(name)))
                .forEach(name -> {
                    table.confirmedEnds.delete(name);
                    table.runnerEnds.delete(name);
                });
    }

    /**
     * Deletes each preregistered runner's item once its machine has taken it. A runner that its machine did not take
     * in time is first removed from the CI system.
     */
    public void removePreregistered(ConnectorReadings read) {
        table.preregistered.all().forEach((machineId, stored) -> {
            IssuedRunner given =
                    read.reports().getOrDefault(machineId, SlotRecord.NONE).runner();
            boolean taken = given != null && given.id().equals(stored.runner().id());
            if (taken
                    || (stored.expired(now.minus(LONGEST_PASS))
                            && removeLeftOver(stored.runner(), stored.runner().issuedAt()))) {
                table.preregistered.delete(machineId);
            }
        });
    }

    private boolean leavesNoRunner(SlotRecord report, boolean jobEnded) {
        IssuedRunner runner = report.runner();
        return runner == null || runner.removed() || jobEnded || removeLeftOver(runner, report.at());
    }

    /**
     * Removes a runner that no machine has, and tells whether it is gone. One that is still busy counts as gone, since the CI system drops it when it gives up on its job.
     */
    private boolean removeLeftOver(IssuedRunner runner, Instant lastSeen) {
        if (now.isAfter(lastSeen.plus(REMOVAL_TRIED_FOR))) {
            return true;
        }
        try {
            if (mayCall(runner)) {
                remove(runner);
                return true;
            }
        } catch (CiException e) {
            count(runner, MOST_CALLS);
        }
        return false;
    }

    private RunnerRemoval remove(IssuedRunner runner) {
        count(runner, 1);
        return systems.of(runner.settings()).removeRunner(runner.settings(), runner.id());
    }

    private boolean hasEnded(IssuedRunner runner) {
        count(runner, 1);
        return systems.of(runner.settings()).hasEnded(runner.settings(), runner.id());
    }

    private boolean mayCall(IssuedRunner runner) {
        return calls.getOrDefault(runner.settings().connection(), 0) < MOST_CALLS;
    }

    private void count(IssuedRunner runner, int made) {
        calls.merge(runner.settings().connection(), made, Integer::sum);
    }

    private boolean askingDue(IssuedRunner runner) {
        long minutes = Duration.between(requireNonNullElse(runner.busySince(), runner.issuedAt()), now)
                .toMinutes();
        return minutes >= ASK_EVERY_MINUTES && minutes % ASK_EVERY_MINUTES == 0;
    }
}

package macfleet.connector;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import macfleet.config.VmSettings;
import macfleet.connector.vms.SlotState;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What the runner function remembers about a machine, or about one of its VM slots.
 *
 * @param at when its agent last asked
 * @param worked whether it has ever had a runner online, or has been {@link #working} without one
 * @param problem what is wrong with the machine. It stays until a runner is online again
 * @param ciFailure the last call to the CI system for it, if that failed
 * @param foreignAt when it last had a runner that macfleet did not start
 * @param slot null unless its agent runs VMs
 */
public record RunnerReport(
        Instant at,
        AgentRequest.Runner activity,
        @Nullable IssuedRunner runner,
        boolean worked,
        @Nullable Problem problem,
        @Nullable CiFailure ciFailure,
        Instant foreignAt,
        @Nullable SlotState slot) {
    static final RunnerReport NONE =
            new RunnerReport(Instant.EPOCH, AgentRequest.Runner.NONE, null, false, null, null, Instant.EPOCH, null);

    /** An agent asks at least every two minutes. */
    static final Duration SILENT_AFTER = Duration.ofMinutes(5);

    static final String OFFLINE = "its runner is offline in the CI system";

    /** Another agent may be between two runners, and about to start the next. */
    private static final Duration FOREIGN_RUNNER_RETURNS_WITHIN = Duration.ofMinutes(5);

    /** A cause, and since when the machine has been down. */
    public record Problem(String text, Instant since) {}

    RunnerReport asked(AgentRequest request, Instant now) {
        return new RunnerReport(
                now,
                request.runner(),
                runner,
                worked,
                problem,
                ciFailure,
                request.foreign() && request.runner() != AgentRequest.Runner.BUSY ? now : foreignAt,
                request.slot() == null ? null : slot);
    }

    RunnerReport with(IssuedRunner newRunner) {
        boolean online = newRunner.online() && !newRunner.removed();
        return new RunnerReport(
                at, activity, newRunner, worked || online, online ? null : problem, null, foreignAt, slot);
    }

    /** For a slot that has passed a trial, and is to have no VM until a job asks for one. */
    RunnerReport working() {
        return new RunnerReport(at, activity, runner, true, null, null, foreignAt, slot);
    }

    RunnerReport down(String text) {
        return new RunnerReport(
                at,
                activity,
                runner,
                worked,
                new Problem(text, problem == null ? at : problem.since()),
                ciFailure,
                foreignAt,
                slot);
    }

    RunnerReport with(CiFailure failure) {
        return new RunnerReport(at, activity, runner, worked, problem, failure, foreignAt, slot);
    }

    RunnerReport with(SlotState newSlot) {
        return new RunnerReport(at, activity, runner, worked, problem, ciFailure, foreignAt, newSlot);
    }

    /** The name of a report's item. A machine without VMs has only slot 0. */
    static String name(String machineId, int slot) {
        return slot == 0 ? machineId : machineId + "/" + slot;
    }

    /** Those of every slot that a machine could have, in order. */
    static List<String> names(String machineId) {
        return IntStream.range(0, VmSettings.MOST_PER_MAC)
                .mapToObj(slot -> name(machineId, slot))
                .toList();
    }

    static String machineId(String name) {
        return StringUtils.substringBefore(name, "/");
    }

    /** The label of the image of the VM that it has, unless that is a trial or is being stopped. */
    @Nullable
    String image() {
        VmSettings vms = runner == null || runner.removed()
                ? null
                : runner.settings().jobs().vms();
        return vms == null
                        || slot == null
                        || slot.trying()
                        || (activity == AgentRequest.Runner.NONE
                                && !at.equals(requireNonNull(runner).issuedAt()))
                ? null
                : vms.first().label();
    }

    boolean silent(Instant now) {
        return now.isAfter(at.plus(SILENT_AFTER));
    }

    boolean mayHaveForeignRunner() {
        return at.isBefore(foreignAt.plus(FOREIGN_RUNNER_RETURNS_WITHIN));
    }

    /** Whether its runner has gone offline since this time, or has just failed a check after being online. */
    boolean wentOfflineSince(Instant time) {
        return problem != null
                ? problem.text().equals(OFFLINE) && problem.since().isAfter(time)
                : worked
                        && runner != null
                        && !runner.online()
                        && runner.checkedAt().isAfter(runner.issuedAt());
    }
}

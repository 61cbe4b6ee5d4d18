package macfleet.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import macfleet.model.CommandStatus;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/**
 * A machine's way out of its pool, from the decision to remove it until it is terminated or rebooted.
 *
 * @param command the last drain command that was sent, if its result still matters
 * @param seenRunning when that command was last known not to have ended
 * @param failed whether a drain command has failed, or could not be delivered
 * @param agentStopped whether one has succeeded or timed out, after which the machine takes no new job
 * @param check the last command that asked whether the drain command is running
 * @param successLasts for how long a successful drain stays valid
 * @param heldUntil while it is set, the drained machine is kept for a person to look at
 */
public record Drain(
        Cause cause,
        Reboot reboot,
        Decision why,
        Instant since,
        @JsonProperty("drain") @Nullable SentCommand command,
        Instant seenRunning,
        boolean failed,
        boolean agentStopped,
        @Nullable SentCommand check,
        Duration successLasts,
        @Nullable Instant heldUntil) {
    /** A machine may reboot and take work again after its drain, so an older success is confirmed by a new drain. */
    private static final Duration SUCCESS_LASTS = Duration.ofMinutes(5);

    /** Where passes are far apart or reads lag, no success is ever seen that soon, so the time grows up to this. */
    private static final Duration SUCCESS_LASTS_AT_MOST = Duration.ofMinutes(45);

    /** A drain that takes longer than this was probably waiting for a job. */
    private static final Duration IDLE_DRAIN = Duration.ofMinutes(2);

    /** Why a machine is removed, which decides what becomes of its host. */
    public enum Cause {
        /** Its host is to be released. */
        UNNEEDED,
        /** It works, and is renewed for a new version, its age or a request. The pool waits for its host rather than buying another. */
        ROLLOUT,
        /** It has failed, or EC2 has announced that it will. Another host may be bought at once. */
        UNHEALTHY,
        INTERRUPTED
    }

    /** Whether a drained Mac is rebooted, which costs no scrub, rather than terminated. */
    public enum Reboot {
        NEVER,
        /** If its drain had a job to wait for, which shows that its agent was working. */
        IF_BUSY,
        ALWAYS
    }

    /** A stored drain may lack these fields. A missing cause follows from the reason code of the same name. */
    public Drain {
        cause = requireNonNullElse(
                cause, EnumUtils.getEnum(Cause.class, why.reason().name(), Cause.UNNEEDED));
        reboot = requireNonNullElse(reboot, Reboot.NEVER);
        successLasts = requireNonNullElse(successLasts, SUCCESS_LASTS);
    }

    public static Drain of(Cause cause, Reboot reboot, Decision why, Instant now) {
        return new Drain(cause, reboot, why, now, null, now, false, false, null, SUCCESS_LASTS, null);
    }

    public Drain because(Cause newCause, Reboot newReboot, Decision newWhy) {
        return new Drain(
                newCause,
                newReboot,
                newWhy,
                since,
                command,
                seenRunning,
                failed,
                agentStopped,
                check,
                successLasts,
                heldUntil);
    }

    public Drain sent(SentCommand sent) {
        return new Drain(
                cause, reboot, why, since, sent, sent.sentAt(), failed, agentStopped, null, successLasts, heldUntil);
    }

    public Drain checked(SentCommand sent) {
        return new Drain(
                cause, reboot, why, since, command, seenRunning, failed, agentStopped, sent, successLasts, heldUntil);
    }

    public Drain running(Instant now) {
        return new Drain(cause, reboot, why, since, command, now, failed, agentStopped, check, successLasts, heldUntil);
    }

    public Drain failing(boolean timedOut) {
        return new Drain(
                cause,
                reboot,
                why,
                since,
                command,
                seenRunning,
                true,
                agentStopped || timedOut,
                check,
                successLasts,
                heldUntil);
    }

    /** Its success was seen too late to act on. The next one is given twice as long as this one took to be seen. */
    public Drain succeededLongAgo(Instant now) {
        Duration next = Collections.min(List.of(
                SUCCESS_LASTS_AT_MOST, Duration.between(seenRunning, now).multipliedBy(2)));
        return new Drain(
                cause,
                waitsForJob() && reboot != Reboot.NEVER ? Reboot.ALWAYS : reboot,
                why,
                since,
                null,
                seenRunning,
                false,
                true,
                null,
                next,
                heldUntil);
    }

    /** The machine stays for now, because it is held or its terminate or reboot failed, and is drained again before it is terminated. */
    public Drain postponed() {
        return new Drain(
                cause, Reboot.NEVER, why, since, null, seenRunning, false, true, null, SUCCESS_LASTS, heldUntil);
    }

    public Drain heldUntil(@Nullable Instant time) {
        return new Drain(
                cause, reboot, why, since, command, seenRunning, failed, agentStopped, check, successLasts, time);
    }

    /** Whether it has succeeded, and the machine is now kept. It is drained once more before it is terminated. */
    public boolean outOfService() {
        return heldUntil != null && agentStopped && command == null;
    }

    public boolean waitsForJob() {
        return command != null
                && !failed
                && seenRunning.isAfter(command.sentAt().plus(IDLE_DRAIN));
    }

    /** Whether the machine is safe to terminate or reboot now, given its drain command's status. */
    public boolean done(CommandStatus status, Instant now) {
        return heldUntil == null && status == CommandStatus.SUCCEEDED && now.isBefore(seenRunning.plus(successLasts));
    }

    public boolean endsInReboot() {
        return reboot == Reboot.ALWAYS || (reboot == Reboot.IF_BUSY && waitsForJob());
    }

    /** Whether nothing is wrong with the machine but its drain, so that it probably goes on taking jobs. */
    public boolean stillServes() {
        return failed && !agentStopped && (cause == Cause.UNNEEDED || cause == Cause.ROLLOUT);
    }
}

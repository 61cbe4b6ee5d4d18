package macfleet.model;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a machine of a connector's pool is doing, by its agent's last report.
 *
 * @param since when it went down, or started its job
 * @param job the job that it runs, if the CI system has said which
 * @param problem why it is down or waiting
 * @param needsInstall whether its agent is missing, or is of another version or configuration
 * @param draining whether it is refused new runners
 * @param slots its VM slots, if it has any. The other fields then describe the one that is down, or else the one that has been busy longest
 */
public record RunnerStatus(
        State state,
        Instant since,
        @Nullable CiJob job,
        @Nullable String problem,
        boolean needsInstall,
        boolean draining,
        List<Slot> slots) {
    public static final RunnerStatus NO_AGENT =
            new RunnerStatus(State.STARTING, Instant.EPOCH, null, null, true, false, List.of());

    /**
     * A place for one VM.
     *
     * @param image the label of its VM's image, if it has a VM
     * @param needsReboot whether macOS has refused it a VM for being over the limit, which only a reboot clears
     */
    public record Slot(
            State state,
            Instant since,
            @Nullable String image,
            @Nullable CiJob job,
            boolean needsReboot) {}

    /** Only an idle or busy machine is known to work. */
    public enum State {
        /** Its agent has not had a runner online yet. */
        STARTING,
        IDLE,
        BUSY,
        /** Its agent works, and has been refused a runner because of a drain or of trouble with the CI system. */
        WAITING,
        DOWN
    }

    public boolean online() {
        return state == State.IDLE || state == State.BUSY;
    }

    /** How many jobs it is known to run. */
    public int jobs() {
        return slots.isEmpty()
                ? (state == State.BUSY ? 1 : 0)
                : (int) slots.stream().filter(slot -> slot.state == State.BUSY).count();
    }

    public boolean needsReboot() {
        return slots.stream().anyMatch(Slot::needsReboot);
    }
}

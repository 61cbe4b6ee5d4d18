package macfleet.sim.ci;

import java.time.Duration;
import java.util.List;
import macfleet.sim.cloud.VirtualClock;
import org.jspecify.annotations.Nullable;

/** A runner or a Buildkite agent, as its CI system knows it. */
final class SimRunner {
    final long id;
    final String name;

    /** The process has connected and has not exited. */
    boolean connected;

    /** The CI system gives it no job. */
    boolean withdrawn;

    @Nullable
    SimJob job;

    @Nullable
    SimSlot slot;

    /** Its labels in lower case, or its tags besides the queue. */
    List<String> labels = List.of();

    SimRunner(long id, String name) {
        this.id = id;
        this.name = name;
    }

    boolean online() {
        return connected && slot != null && slot.reachesCiSystem();
    }

    /** It is given no job from now on. If it has none, its process exits after a delay. */
    void withdraw(VirtualClock clock, Duration exitsAfter) {
        withdrawn = true;
        SimSlot on = slot;
        if (on != null && connected) {
            on.withdrawn();
            clock.after(exitsAfter, () -> on.dismiss(this));
        }
    }
}

package macfleet.sim.ci;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** The registry of a pool's VM images, and what is wrong with them. */
public final class SimRegistry {
    /** A replay's boot time stands for images that are already on the disk. */
    public Duration pullTakes = Duration.ZERO;

    /** The references that cannot be pulled. */
    public final Set<String> missing = new HashSet<>();

    /** The references whose VMs do not boot. */
    public final Set<String> broken = new HashSet<>();
}

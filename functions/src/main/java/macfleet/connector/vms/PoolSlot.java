package macfleet.connector.vms;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One slot of a pool, as its images are planned.
 *
 * @param label the image of its VM, if that has no job; null if it is busy or has none
 * @param since when that VM was started
 */
public record PoolSlot(
        String machineId, SlotImages images, @Nullable String label, Instant since) {}

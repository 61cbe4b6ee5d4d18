package macfleet.plan.ownagents;

import static java.util.Comparator.naturalOrder;

import java.time.Duration;
import java.time.Instant;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.plan.observe.HostInventory;
import macfleet.plan.observe.MachineInventory;
import macfleet.plan.observe.Snapshot;
import macfleet.state.MachineRecord;
import macfleet.state.PoolState;

/**
 * What the pool's machines have lately been able to do, which its metrics are checked against.
 *
 * @param units every machine that a recent sample may have counted, including terminated ones
 * @param lastReadyStart from when the newest ready machine can have started a job
 * @param drainWaits whether a drain has run much longer than an idle machine's does, which suggests that it waits for a
 *     job
 */
record RecentMachines(int units, Instant lastReadyStart, boolean drainWaits) {
    /** The samples that a pass acts on may be this old, and so count the jobs of a machine that has ended since. */
    private static final Duration COUNTED_AFTER_END = Duration.ofMinutes(15);

    static RecentMachines of(
            PoolSettings pool, PoolState state, MachineInventory machines, HostInventory hosts, Snapshot snapshot) {
        boolean bootsUnseen = snapshot.health().online().value().isEmpty() || pool.drain() == null;
        int units = hosts.adoptable().size();
        for (MachineRecord record : state.machines().byId().values()) {
            boolean started = record.boot() != MachineRecord.Boot.BOOTING || bootsUnseen;
            units += started && (record.endedAt() == null || !snapshot.past(record.endedAt(), COUNTED_AFTER_END))
                    ? record.weight()
                    : 0;
        }
        return new RecentMachines(
                units,
                machines.ready().stream()
                        .map(machine -> machine.record().startedAt())
                        .max(naturalOrder())
                        .orElse(Instant.EPOCH)
                        .plus(pool.timings().shortestBoot()),
                Lists.anyMatch(
                        state.machines().drains().values(),
                        drain -> drain.ranFor().compareTo(state.times().longestIdleDrain()) > 0));
    }
}

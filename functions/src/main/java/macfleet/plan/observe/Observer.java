package macfleet.plan.observe;

import static java.util.Comparator.naturalOrder;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import macfleet.config.PoolSettings;
import macfleet.demand.QueueCounts;
import macfleet.demand.Supply;
import macfleet.state.Drain;
import macfleet.state.MachineRecord;
import macfleet.state.PoolState;

/** The first phase of planning. */
public final class Observer {
    /** The samples that a pass acts on may be this old, and so count the jobs of a machine that has ended since. */
    private static final Duration COUNTED_AFTER_END = Duration.ofMinutes(15);

    private Observer() {}

    public static Observation observe(PoolSettings pool, PoolState stored, Snapshot snapshot) {
        PoolState state = stored.withLock(null).withPreflight(snapshot.preflight());
        state = BreakerTracker.followConfiguration(pool, state, snapshot);
        state = MachineTracker.update(pool, state, snapshot);
        state = BreakerTracker.countBoots(stored.machines(), state, snapshot);
        MachineInventory machines = MachineInventory.of(pool, state, snapshot);
        state = BreakerTracker.countProbes(pool, state, machines, snapshot);

        state = state.with(PendingPurchases.update(state.purchases(), snapshot));
        PendingPurchases pending = PendingPurchases.of(pool, state.purchases(), snapshot);
        GroupHosts group = GroupHosts.of(state, snapshot);
        state = HostTracker.update(state, group, snapshot).with(TimesTracker.update(stored, state, snapshot));
        HostInventory hosts = HostInventory.of(state, machines, pending, group, snapshot);

        Supply supply = supply(pool, state, machines, hosts, pending, snapshot);
        QueueCounts queue =
                QueueCounts.of(pool, snapshot.demand(), state.demand().metricFaults(), supply, snapshot.now());
        state = state.with(state.demand().with(queue.faults()));
        return new Observation(pool, snapshot, stored, state, machines, hosts, pending, supply, queue);
    }

    private static Supply supply(
            PoolSettings pool,
            PoolState state,
            MachineInventory machines,
            HostInventory hosts,
            PendingPurchases pending,
            Snapshot snapshot) {
        boolean bootsUnseen = snapshot.health().online().value().isEmpty() || pool.drain() == null;
        int recentUnits = hosts.adoptable().size();
        for (MachineRecord record : state.machines().byId().values()) {
            boolean started = record.boot() != MachineRecord.Boot.BOOTING || bootsUnseen;
            recentUnits += started && (record.endedAt() == null || !snapshot.past(record.endedAt(), COUNTED_AFTER_END))
                    ? record.weight()
                    : 0;
        }
        return new Supply(
                MachineInventory.units(machines.ready()),
                MachineInventory.units(machines.serving())
                        + pending.units()
                        + hosts.adoptable().size(),
                MachineInventory.units(machines.draining()),
                MachineInventory.units(machines.finishing()),
                recentUnits,
                latest(machines.serving(), PoolMachine::launchedAt),
                latest(machines.ready(), machine -> machine.record().startedAt())
                        .plus(pool.timings().shortestBoot()),
                state.machines().drains().values().stream().anyMatch(Drain::waitsForJob),
                machines.serving().stream().map(hosts::paidUntil).toList(),
                hosts.held());
    }

    private static Instant latest(List<PoolMachine> machines, Function<PoolMachine, Instant> time) {
        return machines.stream().map(time).max(naturalOrder()).orElse(Instant.EPOCH);
    }
}

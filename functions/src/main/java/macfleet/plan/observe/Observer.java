package macfleet.plan.observe;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.demand.QueueCounts;
import macfleet.demand.Supply;
import macfleet.policy.DemandHistory;
import macfleet.state.PoolState;
import org.jspecify.annotations.Nullable;

/** The first phase of planning. */
public final class Observer {
    private Observer() {}

    public static Observation observe(PoolSettings pool, PoolState stored, Snapshot snapshot, AgentObserver agents) {
        PoolState state = stored.withLock(null).withPreflight(snapshot.preflight());
        state = BreakerTracker.followAgentConfig(pool, state);
        state = BreakerTracker.followConfiguration(pool, state, snapshot);
        state = MachineTracker.update(pool, state, snapshot, agents);
        state = BreakerTracker.countBoots(pool, stored.machines(), state, snapshot, agents);
        MachineInventory machines = MachineInventory.of(pool, state, snapshot, agents);
        state = BreakerTracker.countProbes(state, machines, snapshot);
        state = BreakerTracker.countSpend(pool, state, machines, snapshot);

        state = state.with(PendingPurchases.update(state.purchases(), snapshot));
        PendingPurchases pending = PendingPurchases.of(pool, state, snapshot);
        GroupHosts group = GroupHosts.of(state, snapshot);
        state = HostTracker.update(state, group, snapshot)
                .with(TimesTracker.update(pool, stored, state, snapshot, agents));
        HostInventory hosts = HostInventory.of(state, machines, pending, group, snapshot);

        Supply supply = supply(machines, hosts, pending);
        QueueCounts queue = agents.queue(state, machines, hosts, supply);
        state = state.with(state.demand()
                .with(queue.faults())
                .withLastStartOrEnd(lastStartOrEnd(queue.jobs(), state.demand().lastStartOrEnd())));
        return new Observation(pool, snapshot, agents, stored, state, machines, hosts, pending, supply, queue);
    }

    /**
     * When a job last started or ended, if that is older than the samples. Otherwise null, so that a busy pool's state
     * is not written each minute.
     */
    private static @Nullable Instant lastStartOrEnd(@Nullable DemandHistory jobs, @Nullable Instant stored) {
        return jobs != null && jobs.lastRunning() > 0 && jobs.lastStartOrEnd().equals(jobs.start())
                ? requireNonNullElse(stored, jobs.start())
                : null;
    }

    private static Supply supply(MachineInventory machines, HostInventory hosts, PendingPurchases pending) {
        return new Supply(
                MachineInventory.units(machines.ready()),
                MachineInventory.units(machines.serving())
                        + pending.units()
                        + hosts.adoptable().size(),
                MachineInventory.units(machines.draining()),
                MachineInventory.units(machines.finishing()),
                Lists.map(machines.serving(), hosts::paidUntil),
                hosts.held());
    }
}

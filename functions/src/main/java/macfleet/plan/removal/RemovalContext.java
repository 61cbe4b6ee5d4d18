package macfleet.plan.removal;

import static java.util.Comparator.comparingInt;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.plan.decide.Removal;
import macfleet.plan.decide.Scaler;
import macfleet.plan.observe.MachineInventory;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.OneJob;
import macfleet.plan.observe.PoolHost;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.size.Sizing;
import macfleet.state.Drain;

/**
 * What a {@link RemovalRule} decides from.
 *
 * @param chosen what the rules before it have selected, by instance id
 */
record RemovalContext(Observation pool, Sizing sizing, Scaler.Growth growth, Map<String, Removal> chosen) {

    /** The machines that match {@code which}, are not being removed already, and will not end by themselves. */
    List<PoolMachine> candidates(Predicate<PoolMachine> which) {
        return Lists.filter(
                pool.machines().live(),
                machine -> machine.agent().oneJob() == OneJob.NOT_STARTED
                        && machine.phase() != PoolMachine.Phase.DRAINING
                        && !chosen.containsKey(machine.id())
                        && which.test(machine));
    }

    /** The candidates that match {@code which}, and do not count as capacity. */
    List<PoolMachine> outOfService(Predicate<PoolMachine> which) {
        MachineInventory machines = pool.machines();
        return machines.serving().size() + machines.draining().size()
                        == machines.live().size()
                ? List.of()
                : candidates(machine -> !machine.serving() && which.test(machine));
    }

    /** How many machines the pool's {@code rollout.batch} allows out of service. */
    int rolloutBatch() {
        return pool.settings()
                .renewal()
                .batch(pool.settings().kind())
                .of(pool.machines().live().size());
    }

    /**
     * The machines that may be taken out of service now, so that at most {@code batch} are out in all. Idle machines
     * come first, and then those whose hosts are nearest to their release, which need no new Mac if the pool shrinks
     * meanwhile.
     */
    Stream<PoolMachine> nextBatch(List<PoolMachine> machines, int batch) {
        if (machines.isEmpty() || growth.limit().blocked()) {
            return Stream.empty();
        }
        return machines.stream()
                .sorted(comparingInt(PoolMachine::jobs)
                        .thenComparing(pool.hosts()::paidUntil)
                        .thenComparing(PoolMachine::id))
                .limit(Math.max(0, (pool.state().breaker().proven() ? batch : Math.min(1, batch)) - disturbed()));
    }

    /**
     * How many machines are out of service and expected back: being replaced, scrubbed or booted. Once the launch
     * configuration is proven, a failed drain is not counted, so it does not block the other machines.
     */
    private int disturbed() {
        boolean proven = pool.state().breaker().proven();
        long draining = pool.machines().live().stream()
                        .filter(machine -> !machine.held())
                        .flatMap(machine -> Stream.ofNullable(machine.drain()))
                        .filter(drain -> drain.cause() != Drain.Cause.UNNEEDED && !(drain.failed() && proven))
                        .count()
                + chosen.values().stream()
                        .filter(removal -> removal.cause() != Drain.Cause.UNNEEDED)
                        .count();
        long scrubbing = pool.hosts().with(PoolHost.Use.SCRUBBING).stream()
                .filter(host -> !host.record().leaving())
                .count();
        return (int) (draining + scrubbing)
                + growth.launches()
                + pool.supply().serving()
                - pool.supply().ready();
    }
}

package macfleet.plan.observe;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.model.Fault;
import macfleet.model.Machine;
import macfleet.state.CircuitBreaker;
import macfleet.state.HealthProbe;
import macfleet.state.LaunchSpec;
import macfleet.state.MachineRecord;
import macfleet.state.MachineRecords;
import macfleet.state.Placement;
import macfleet.state.PoolState;
import org.apache.commons.lang3.StringUtils;

/** Tells a pool's {@link CircuitBreaker} which machines have worked and which have failed. */
final class BreakerTracker {
    /** Failures this far apart are unrelated. */
    private static final Duration FAILURES_COUNT_FOR = Duration.ofHours(6);

    /** A machine that fails later than this has worked, and says nothing against the launch configuration. */
    private static final Duration WORKED_BY = Duration.ofHours(3);

    /**
     * Separates the two parts of a launch configuration's id. After it come the image and the first subnet: when those
     * change, only a newly launched machine can prove the configuration.
     */
    private static final String UNTESTED_BY_OLD_MACHINES = " with ";

    private BreakerTracker() {}

    /** A new launch configuration resets the circuit breaker, the probes, any stall, and the count of jobs that no agent takes. */
    static PoolState followConfiguration(PoolSettings pool, PoolState state, Snapshot snapshot) {
        LaunchSpec spec = state.launchSpec();
        CircuitBreaker breaker = state.breaker();
        String configuration = spec == null ? breaker.configuration() : identify(pool, spec);
        if (!configuration.equals(breaker.configuration())) {
            Instant began = snapshot.now().minus(GroupHosts.CLOCK_SKEW);
            String imageAndSubnet = StringUtils.substringAfter(breaker.configuration(), UNTESTED_BY_OLD_MACHINES);
            boolean needsNewMachine = (!imageAndSubnet.isEmpty() && !configuration.endsWith(imageAndSubnet))
                    || (!breaker.proven()
                            && breaker.canariesFrom().equals(breaker.began())
                            && breaker.began().isAfter(Instant.EPOCH));
            return state.with(breaker.unproven(configuration, began, needsNewMachine ? began : Instant.EPOCH))
                    .with(state.machines().replace(state.machines().byId(), Map.of()))
                    .with(state.demand()
                            .withStall(null)
                            .with(state.demand().metricFaults().withUnservable(0)));
        }
        boolean longAgo =
                breaker.proven() && breaker.failures() > 0 && snapshot.past(breaker.lastFailure(), FAILURES_COUNT_FOR);
        return longAgo ? state.with(breaker.succeeded()) : state;
    }

    /** A new {@code setup}, {@code healthCheck} or the like must pass on one machine before more are bought. Failed installs are tried again at once. */
    static PoolState followAgentConfig(PoolSettings pool, PoolState state) {
        String id = pool.agentConfig() == null ? null : pool.agentConfig().id();
        return Objects.equals(id, state.breaker().agentConfig())
                ? state
                : state.with(state.breaker().withAgentConfig(id))
                        .with(state.machines().replace(state.machines().byId(), Map.of()));
    }

    /** Counts the machines that have come up, or failed to, since {@code before}. */
    static PoolState countBoots(
            PoolSettings pool, MachineRecords before, PoolState state, Snapshot snapshot, AgentObserver agents) {
        LaunchSpec spec = state.launchSpec();
        CircuitBreaker breaker = state.breaker();
        for (Machine machine : snapshot.machines()) {
            MachineRecord earlier = before.byId().get(machine.id());
            MachineRecord.Boot boot =
                    requireNonNull(state.machines().byId().get(machine.id())).boot();
            if (earlier == null ? machine.purchase() == null : earlier.boot() == boot) {
                continue;
            }
            // A one-job machine may have ended before a pass could see it work as a canary.
            boolean proof = agents.startedItsOneJob(machine.id())
                    && spec != null
                    && spec.describes(machine)
                    && !machine.launchedAt().isBefore(breaker.canariesFrom());
            if (boot == MachineRecord.Boot.UP
                    && (breaker.proven() || proof)
                    && machine.launchedAt().isAfter(breaker.lastFailure())) {
                breaker = breaker.succeeded();
            } else if (boot == MachineRecord.Boot.FAILED
                    && (spec == null || spec.describes(machine))
                    && !snapshot.health().interrupted().contains(machine.id())
                    // In a burst of 500, three bad machines can fail in one pass. That must not trip the breaker, so
                    // only a machine launched after the last good one counts.
                    && (!pool.fleetWithConnector()
                            || machine.launchedAt()
                                    .isAfter(LaunchRisk.lastGoodLaunch(
                                            state.machines().byId().values())))) {
                breaker = breaker.failed(snapshot.now());
            }
        }
        if (pool.fleetWithConnector() && breaker.tripped() && !state.breaker().tripped()) {
            // Instances that EC2 terminates at launch trip the breaker before the rest of their burst can come up. Any
            // machine of that burst that is still booting may prove the launch configuration good.
            Instant oldestBooting = state.machines().byId().values().stream()
                    .filter(machine -> machine.boot() == MachineRecord.Boot.BOOTING && machine.endedAt() == null)
                    .map(MachineRecord::launchedAt)
                    .filter(breaker.began()::isBefore)
                    .min(naturalOrder())
                    .orElse(snapshot.now());
            breaker = breaker.trip(breaker.failures(), oldestBooting, snapshot.now());
        }
        return breaker.equals(state.breaker()) ? state : state.with(breaker);
    }

    /**
     * Trips the breaker once a burst in which no machine comes up has cost {@link LaunchRisk#DOLLARS}, which is long
     * before each machine's boot grace would end.
     */
    static PoolState countSpend(PoolSettings pool, PoolState state, MachineInventory machines, Snapshot snapshot) {
        CircuitBreaker breaker = state.breaker();
        if (!pool.fleetWithConnector() || breaker.tripped()) {
            return state;
        }
        Instant lastGood = LaunchRisk.lastGoodLaunch(state.machines().byId().values());
        List<PoolMachine> booting = Lists.filter(
                machines.serving(),
                machine -> machine.launchedAt().isAfter(lastGood) && machine.launchedUnder(breaker));
        if (booting.isEmpty()
                || !LaunchRisk.of(pool, state, new FleetPrices(pool, snapshot.prices(), state, snapshot.now()))
                        .exceededBy(booting, snapshot.now())) {
            return state;
        }
        Instant first = booting.stream()
                .map(PoolMachine::launchedAt)
                .min(naturalOrder())
                .orElseThrow();
        return state.with(breaker.trip(booting.size(), first, snapshot.now()));
    }

    /** One canary that works proves the launch configuration. A new machine that keeps failing counts against it. */
    static PoolState countProbes(PoolState before, MachineInventory machines, Snapshot snapshot) {
        Optional<Instant> inDoubt = checksInDoubtFrom(machines);
        if (inDoubt.isPresent()) {
            return before.with(before.breaker().failingChecks(inDoubt.get()));
        }
        PoolState state = before;
        for (PoolMachine machine : machines.live()) {
            HealthProbe probe = machine.probe();
            CircuitBreaker breaker = state.breaker();
            if (!machine.cameUp() || machine.drain() != null) {
                continue;
            }
            if (!breaker.proven() && machine.canary(breaker) && machine.agent().provesLaunch()) {
                state = state.with(breaker.succeeded());
            } else if (machine.has(Fault.FAILS_PROBES)
                    && probe != null
                    && !probe.counted()
                    && machine.current()
                    && !snapshot.past(machine.launchedAt(), WORKED_BY)) {
                state = state.with(breaker.failed(snapshot.now()))
                        .with(state.machines().with(machine.id(), probe.countedByBreaker()));
            }
        }
        return state;
    }

    /**
     * While failed checks suggest that the whole pool is broken: the time after which a machine must have been launched
     * for its passing to clear the pool. Two failing machines that used to pass are enough, as when {@code healthCheck}
     * needs a server that is down and the other machines have yet to run it.
     */
    private static Optional<Instant> checksInDoubtFrom(MachineInventory machines) {
        if (!Lists.anyMatch(machines.live(), machine -> machine.breakdown() != null)) {
            return Optional.empty();
        }
        return machines.failingForPool().stream()
                .map(machine -> machine.record().comparableFrom())
                .max(naturalOrder())
                .or(() -> machines.live().stream()
                        .filter(machine -> machine.has(Fault.MACHINE_FAILS_CHECK))
                        .map(machine ->
                                requireNonNull(machine.breakdown()).problem().since())
                        .sorted()
                        .skip(1)
                        .findFirst()
                        .filter(second -> !Lists.anyMatch(
                                machines.ready(),
                                machine -> machine.launchedAt().isAfter(second))));
    }

    private static String identify(PoolSettings pool, LaunchSpec spec) {
        PoolSettings.DrainCommand drain = pool.drain();
        Set<String> subnets = new HashSet<>(Lists.map(spec.placements(), Placement::subnet));
        return spec.template().tag() + " "
                + Objects.hash(drain == null ? null : drain.command(), pool.healthCheck(), subnets)
                + UNTESTED_BY_OLD_MACHINES + spec.imageId() + " "
                + spec.placements().get(0).subnet();
    }
}

package macfleet.workflow.trigger;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import macfleet.config.PoolSettings;
import macfleet.connector.ConnectorReadings;
import macfleet.connector.Wakeups;
import macfleet.plan.decide.Plan;
import macfleet.state.Action;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import macfleet.workflow.Services;
import macfleet.workflow.SnapshotReader;

/** The passes between the scheduled ones, for the pools that webhooks have woken. See {@link Wakeups}. */
record WakeupLoop(Services services) {
    /** The least time between two passes for webhooks, each of which lists EC2. */
    private static final Duration FLEET_WAKES_EVERY = Duration.ofSeconds(1);

    /** The least time between such passes in a stack with only Macs, which take minutes to start. */
    private static final Duration MAC_WAKES_EVERY = Duration.ofSeconds(10);

    /**
     * After this long of steady webhooks, this invocation stops taking wake-ups, well before its timeout. The next
     * webhook invokes a new trigger.
     */
    private static final Duration WOKEN_FOR = Duration.ofMinutes(1);

    /**
     * Plans the pools that have been woken, and repeats until no wake-up is left. If the message matches no stored
     * wake-up, every pool is planned.
     */
    List<String> run() {
        Wakeups wakeups = services.connectors().wakeups;
        Optional<Instant> lastPass = services.local() ? Optional.empty() : wakeups.releaseUnlessRequested(Set.of());
        if (lastPass.isEmpty()) {
            return planWoken(pool -> true, pool -> {});
        }
        boolean fleets = services.table().deployment().stream()
                .flatMap(deployment -> deployment.pools().stream())
                .anyMatch(PoolSettings::fleetWithConnector);
        Instant handOver = services.now().plus(WOKEN_FOR);
        Set<String> started = new LinkedHashSet<>();
        while (lastPass.isPresent()) {
            Duration early =
                    Duration.between(services.now(), lastPass.get().plus(fleets ? FLEET_WAKES_EVERY : MAC_WAKES_EVERY));
            if (early.toMillis() > 0) {
                services.sleep(early);
            }
            boolean again = services.now().isBefore(handOver);
            Set<String> pools = wakeups.take(again, services.now());
            Set<String> settled = new HashSet<>();
            try {
                started.addAll(planWoken(pools::contains, settled::add));
            } catch (RuntimeException e) {
                wakeups.giveBack(pools);
                throw e;
            }
            lastPass = again ? wakeups.releaseUnlessRequested(settled) : Optional.empty();
        }
        return List.copyOf(started);
    }

    /**
     * {@code settled} is given each pool that need not be woken when a job starts, since no launch of its is waiting
     * for that.
     */
    private List<String> planWoken(Predicate<String> woken, Consumer<String> settled) {
        StackState stackState = services.table().live();
        Deployment deployment = stackState.deployment();
        if (deployment == null || deployment.closing(services.now())) {
            return List.of();
        }
        ConnectorReadings readings = ConnectorReadings.read(services::connectors, stackState, null, services.now());
        new ConnectorPass(services, stackState, deployment).count(readings, woken, false);
        deployment.pools().stream()
                .filter(pool -> !pool.fleetWithConnector())
                .map(PoolSettings::name)
                .forEach(settled);
        // The execution that holds a lock wakes its pool again, so EC2 need not be listed for that pool.
        List<String> pools = readings.byPool().keySet().stream()
                .filter(woken)
                .filter(pool -> !stackState.states().containsKey(pool)
                        || !stackState.state(pool).value().locked(services.now()))
                .toList();
        if (pools.isEmpty()) {
            return List.of();
        }
        SnapshotReader reader =
                SnapshotReader.read(services, stackState, pools.size() == 1 ? pools.get(0) : null, readings);
        return new PoolPass(services).planAndStart(reader, pools::contains, false, (pool, plan) -> {
            if (reachesTarget(plan.get())) {
                settled.accept(pool);
            }
        });
    }

    private static boolean reachesTarget(Plan plan) {
        int launching = plan.actions().stream()
                .mapToInt(action -> action instanceof Action.LaunchFleet launch ? launch.units() : 0)
                .sum();
        return plan.observed().supply().serving() + launching >= plan.target().grow();
    }
}

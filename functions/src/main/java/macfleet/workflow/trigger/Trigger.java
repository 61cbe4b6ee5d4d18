package macfleet.workflow.trigger;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.connector.ConnectorReadings;
import macfleet.connector.Wakeups;
import macfleet.plan.decide.Plan;
import macfleet.plan.observe.Snapshot;
import macfleet.state.Action;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import macfleet.workflow.HeldResources;
import macfleet.workflow.PoolSnapshot;
import macfleet.workflow.Services;
import macfleet.workflow.SnapshotReader;
import software.amazon.awssdk.core.exception.SdkException;

/** Plans each pool, and starts an execution for those whose plan has actions. */
public final class Trigger {
    /** Each execution lists the account's hosts, and more at once could exceed EC2's request rate limit. */
    private static final int MOST_STARTS = 20;

    /** The least time between two passes for webhooks, each of which lists EC2. */
    private static final Duration FLEET_WAKES_EVERY = Duration.ofSeconds(1);

    /** The least time between such passes in a stack with only Macs, which take minutes to start. */
    private static final Duration MAC_WAKES_EVERY = Duration.ofSeconds(10);

    /**
     * After this long of steady webhooks, this invocation stops taking wake-ups, well before its timeout. The next
     * webhook invokes a new trigger.
     */
    private static final Duration WOKEN_FOR = Duration.ofMinutes(1);

    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmm", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Services services;
    private final boolean readOnly;

    public Trigger(Services services) {
        this.services = services;
        this.readOnly = services.local();
    }

    /** The scheduled pass, once a minute. Like the other entry points, it returns the pools that needed an execution. */
    public List<String> onSchedule() {
        StackState stackState = services.table().live();
        Deployment deployment = stackState.deployment();
        if (deployment == null) {
            return List.of();
        }
        ConnectorPass connectors = new ConnectorPass(services, stackState, deployment);
        connectors.poll();
        Map<String, Supplier<Plan>> plans = new LinkedHashMap<>();
        List<String> started = List.of();
        if (!deployment.closing(services.now())) {
            ConnectorReadings readings = ConnectorReadings.read(services::connectors, stackState, null, services.now());
            connectors.count(readings, pool -> true, true);
            SnapshotReader reader = SnapshotReader.read(services, stackState, null, readings);
            connectors.updateAccess(reader);
            started = check(reader, pool -> true, true, plans::put);
            connectors.sweepRunners(reader);
        }
        if (!readOnly) {
            services.telemetry().gauges(null, Map.of("Passes", 1.0));
            new SpotInterruptions(services).forgetOldWarnings(stackState);
            new ModelUpdater(services).learn(deployment, stackState);
            new HistoryUpdater(services, stackState).update(deployment, plans);
            new PriceUpdater(services, stackState).update(deployment, plans);
        }
        return started;
    }

    /** An alarm's event only says which pools to look at; its state is read afresh. */
    public List<String> onAlarms(Set<String> alarms) {
        Set<String> pools = services.table().deployment().stream()
                .flatMap(deployment -> deployment.pools().stream())
                .filter(pool -> Lists.anyMatch(pool.demand().alarms(), alarm -> alarms.contains(alarm.name())))
                .map(PoolSettings::name)
                .collect(toSet());
        return pools.isEmpty() ? List.of() : check(services.table().live(), pools::contains);
    }

    /**
     * Plans the pools that have been woken, and repeats until no wake-up is left. If the message matches no stored
     * wake-up, every pool is planned.
     */
    public List<String> onJobsQueued() {
        Wakeups wakeups = services.connectors().wakeups;
        Optional<Instant> lastPass = readOnly ? Optional.empty() : wakeups.releaseUnlessRequested(Set.of());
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
        return check(reader, pools::contains, false, (pool, plan) -> {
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

    public List<String> onInterruption(String machineId) {
        return new SpotInterruptions(services)
                .warned(machineId)
                .map(pool -> check(services.table().live(), pool::equals))
                .orElse(List.of());
    }

    private List<String> check(StackState stackState, Predicate<String> which) {
        return stackState.deployment() == null || stackState.deployment().closing(services.now())
                ? List.of()
                : check(SnapshotReader.read(services, stackState, null), which, true, (pool, plan) -> {});
    }

    /**
     * Starts the executions. {@code planned} is given each pool's plan, or for a locked pool the means to make one.
     *
     * @param saveFleets false to write no state of a fleet with a connector, which is large and would be written for every job
     */
    private List<String> check(
            SnapshotReader reader,
            Predicate<String> which,
            boolean saveFleets,
            BiConsumer<String, Supplier<Plan>> planned) {
        StackState stackState = reader.stack();
        Instant now = reader.now();
        List<String> pools = Lists.filter(reader.pools(), which);
        // Rotate the pools each minute, so that MOST_STARTS does not always cut off the same pools.
        Collections.rotate(pools, (int) (now.getEpochSecond() / 60 * MOST_STARTS % Math.max(1, pools.size())));
        List<String> started = new ArrayList<>();
        int failed = 0;
        for (String pool : pools) {
            try {
                if (stackState.state(pool).value().locked(now)) {
                    planned.accept(pool, () -> reader.pool(pool, false).plan());
                    continue;
                }
                PoolSnapshot read = reader.pool(pool, false);
                Plan plan = read.plan();
                planned.accept(pool, () -> plan);
                if (plan.actions().isEmpty() && !saveFleets && read.settings().fleetWithConnector()) {
                    continue;
                }
                if (startIfNeeded(read, plan, started.size() < MOST_STARTS)) {
                    started.add(pool);
                }
            } catch (RuntimeException e) {
                // One broken pool must not stop the others.
                report(stackState, pool, e);
                failed++;
            }
        }
        if (failed > 0) {
            services.telemetry().gauges(null, Map.of("PoolErrors", (double) failed));
        }
        return started;
    }

    private void report(StackState stackState, String pool, RuntimeException error) {
        services.telemetry().error(pool, error);
        try {
            if (!readOnly) {
                PlanFailureAlerts.report(services, stackState, pool, error);
            }
        } catch (SdkException e) {
            services.telemetry().error(pool, e);
        }
    }

    private boolean startIfNeeded(PoolSnapshot read, Plan plan, boolean mayStart) {
        String pool = read.settings().name();
        boolean hasWork = !plan.actions().isEmpty();
        if (readOnly) {
            return hasWork;
        }
        boolean configured = read.snapshot().configStatus() == Snapshot.ConfigStatus.CONFIGURED;
        if (configured) {
            services.telemetry().gauges(pool, PoolGauges.of(plan));
        }
        long version = read.stored().version();
        if (hasWork) {
            // The same minute and state make the same name, so a doubled event starts nothing twice.
            String name = pool.replaceAll("[^\\w-]", "_").substring(0, Math.min(pool.length(), 40)) + "-"
                    + MINUTE.format(read.snapshot().now()) + "-" + version;
            return mayStart && services.workflow().start(name, Map.of("pool", pool));
        }
        if (!configured && HeldResources.of(plan.observed()).isEmpty()) {
            services.table().forget(pool, version);
        } else if (!plan.state().equals(read.stored().value())) {
            // If another writer saved first, this write is dropped, and the next pass makes the same updates again.
            services.table().saveState(pool, version, plan.state());
        }
        return false;
    }
}

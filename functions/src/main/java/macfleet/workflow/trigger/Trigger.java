package macfleet.workflow.trigger;

import static java.util.stream.Collectors.toSet;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.connector.ConnectorReadings;
import macfleet.plan.decide.Plan;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import macfleet.workflow.Services;
import macfleet.workflow.SnapshotReader;

/** What the trigger function does for each kind of event. */
public final class Trigger {
    private final Services services;

    public Trigger(Services services) {
        this.services = services;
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
            started = new PoolPass(services).planAndStart(reader, pool -> true, true, plans::put);
            connectors.sweepRunners(reader);
        }
        if (!services.local()) {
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

    public List<String> onJobsQueued() {
        return new WakeupLoop(services).run();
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
                : new PoolPass(services)
                        .planAndStart(SnapshotReader.read(services, stackState, null), which, true, (pool, plan) -> {});
    }
}

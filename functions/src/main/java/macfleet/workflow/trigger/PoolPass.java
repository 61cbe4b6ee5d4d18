package macfleet.workflow.trigger;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import macfleet.Lists;
import macfleet.plan.decide.Plan;
import macfleet.plan.observe.Snapshot;
import macfleet.store.StackState;
import macfleet.workflow.HeldResources;
import macfleet.workflow.PoolSnapshot;
import macfleet.workflow.Services;
import macfleet.workflow.SnapshotReader;
import software.amazon.awssdk.core.exception.SdkException;

/** Plans pools, and starts an execution for each whose plan has actions. */
record PoolPass(Services services) {
    /** Each execution lists the account's hosts, and more at once could exceed EC2's request rate limit. */
    private static final int MOST_STARTS = 20;

    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmm", Locale.ROOT).withZone(ZoneOffset.UTC);

    /**
     * Returns the pools that needed an execution. {@code planned} is given each pool's plan, or for a locked pool the means to make one.
     *
     * @param saveFleets false to write no state of a fleet with a connector, which is large and would be written for every job
     */
    List<String> planAndStart(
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
            if (!services.local()) {
                PlanFailureAlerts.report(services, stackState, pool, error);
            }
        } catch (SdkException e) {
            services.telemetry().error(pool, e);
        }
    }

    private boolean startIfNeeded(PoolSnapshot read, Plan plan, boolean mayStart) {
        String pool = read.settings().name();
        boolean hasWork = !plan.actions().isEmpty();
        if (services.local()) {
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

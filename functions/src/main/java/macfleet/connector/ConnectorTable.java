package macfleet.connector;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import macfleet.ci.ConnectionStore;
import macfleet.config.AgentConfig;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.plan.agent.JobCount;
import macfleet.policy.DemandHistory;
import macfleet.policy.spares.JobArrivals;
import macfleet.state.runner.AgentAccess;
import macfleet.state.runner.PoolCache;
import macfleet.state.runner.PoolJobs;
import macfleet.state.runner.PreregisteredRunner;
import macfleet.state.runner.RunnerEnd;
import macfleet.state.runner.SlotRecord;
import macfleet.store.JsonItems;
import macfleet.store.StateStore;
import macfleet.vms.ImagePlan;

/** The connectors' items. They are in partitions by who may write them, which is how IAM limits the public functions. */
public final class ConnectorTable {
    private static final String ONLY = "current";

    public final JobStore jobs;
    public final RateLimiter rateLimiter;
    public final Wakeups wakeups;
    public final JsonItems<AgentAccess> access;
    public final JsonItems<SlotRecord> reports;

    /** By instance id. */
    public final JsonItems<PreregisteredRunner> preregistered;

    /** By {@link SlotRecord#name}, for the last of the slot's runners to end. */
    public final JsonItems<RunnerEnd> runnerEnds;

    /**
     * The runners' ends that the trigger has confirmed. Such an item gets a job's processes killed, so it is in a
     * partition that no public function can write.
     */
    public final JsonItems<RunnerEnd> confirmedEnds;

    public final JsonItems<ImagePlan> imagePlans;
    public final JsonItems<ImagePlan.Claims> imageClaims;
    public final JsonItems<PoolCache> caches;

    /** By runner, when the CI system was asked whether its job's copy may become the cache. */
    public final JsonItems<Instant> verdicts;

    /** By instance id. */
    public final JsonItems<LogBytes> logBytes;

    public final JsonItems<PollStatus> polls;
    public final JsonItems<Cursor> cursors;
    final JsonItems<ConnectionStore.Claim> claims;
    final JsonItems<PoolJobs> pools;
    private final JsonItems<Routes> routes;
    private final JsonItems<AgentConfig> agentConfigs;

    /** A copy of {@link PollStatus#cursor} that the runner function can read. */
    public record Cursor(String text) {}

    /** How much log text a machine has sent in the hour that starts at {@code hour}. */
    public record LogBytes(Instant hour, int bytes) {}

    public ConnectorTable(Function<String, StateStore> partition) {

        StateStore main = partition.apply(StateStore.MAIN_PARTITION);
        polls = new JsonItems<>(main, "connector/poll/", PollStatus.class);
        pools = new JsonItems<>(main, "connector/pool/", PoolJobs.class);

        StateStore readByPublicFunctions = partition.apply("access");
        routes = new JsonItems<>(readByPublicFunctions, "routes/", Routes.class);
        agentConfigs = new JsonItems<>(readByPublicFunctions, "agent-config/", AgentConfig.class);
        access = new JsonItems<>(readByPublicFunctions, "machine/", AgentAccess.class);

        confirmedEnds = new JsonItems<>(readByPublicFunctions, "runner/", RunnerEnd.class);
        cursors = new JsonItems<>(readByPublicFunctions, "cursor/", Cursor.class);
        imagePlans = new JsonItems<>(readByPublicFunctions, "images/", ImagePlan.class);
        StateStore writtenByWebhooks = partition.apply("jobs");
        runnerEnds = new JsonItems<>(writtenByWebhooks, "runner/", RunnerEnd.class);
        jobs = new JobStore(
                writtenByWebhooks,
                runnerEnds,
                job -> job.machineId().flatMap(access::get).map(AgentAccess::pool));
        wakeups = new Wakeups(writtenByWebhooks);

        StateStore writtenForAgents = partition.apply("runners");
        reports = new JsonItems<>(writtenForAgents, "machine/", SlotRecord.class);
        preregistered = new JsonItems<>(writtenForAgents, "preregistered/", PreregisteredRunner.class);
        rateLimiter = new RateLimiter(writtenForAgents);
        claims = new JsonItems<>(writtenForAgents, "claim/", ConnectionStore.Claim.class);
        caches = new JsonItems<>(writtenForAgents, "cache/", PoolCache.class);
        logBytes = new JsonItems<>(writtenForAgents, "log/", LogBytes.class);
        verdicts = new JsonItems<>(writtenForAgents, "verdict/", Instant.class);
        imageClaims = new JsonItems<>(writtenForAgents, "images/", ImagePlan.Claims.class);
    }

    /** The end of each slot's last runner. Only one of {@link #confirmedEnds} counts as confirmed. */
    Map<String, RunnerEnd> lastEnds() {
        Map<String, RunnerEnd> ends = new HashMap<>();
        runnerEnds.all().forEach((slot, end) -> ends.put(slot, new RunnerEnd(end.runner(), end.at(), false)));
        confirmedEnds
                .all()
                .forEach((slot, confirmed) -> ends.merge(
                        slot,
                        confirmed,
                        (told, ignored) -> told.runner().equals(confirmed.runner()) ? confirmed : told));
        return ends;
    }

    public Routes routes() {
        return routes.get(ONLY).orElse(Routes.NONE);
    }

    /**
     * Stores the routes, and deletes the items of pools and connections that have left the config. A stack that has
     * never had a connector stores no routes.
     */
    public void saveRoutes(Routes value) {
        Routes old = routes();
        old.connections().stream()
                .filter(connection -> value.using(connection).isEmpty())
                .forEach(connection -> Stream.of(polls, cursors).forEach(items -> items.delete(connection)));
        old.pools().stream()
                .map(Routes.Route::pool)
                .filter(pool -> value.connector(pool).isEmpty())
                .forEach(pool -> Stream.of(pools, imagePlans, imageClaims).forEach(items -> items.delete(pool)));
        old.pools().stream()
                .filter(route -> route.connector().jobs().cache() != null)
                .filter(route -> !value.connector(route.pool())
                        .map(ConnectorSettings::cacheId)
                        .equals(Optional.of(route.connector().cacheId())))
                .forEach(route -> caches.delete(route.pool()));
        routes.update(ONLY, before -> before.isEmpty() && value.pools().isEmpty() ? null : value);
    }

    public AgentConfig agentConfig(String pool) {
        return agentConfigs.get(pool).orElse(AgentConfig.NONE);
    }

    /** Takes pools that have just been read from {@code pools.yaml}. */
    public void saveAgentConfigs(List<PoolSettings> pools) {
        Set<String> unused = new HashSet<>(agentConfigs.all().keySet());
        for (PoolSettings pool : pools) {
            if (pool.agentConfig() != null) {
                agentConfigs.put(pool.name(), requireNonNull(pool.agentConfig().content()));
                unused.remove(pool.name());
            }
        }
        unused.forEach(agentConfigs::delete);
    }

    /** By label, the VM image that a new Mac of the pool pulls if the configured one fails. */
    public Map<String, String> lastGoodImages(String pool) {
        return imagePlans.get(pool).orElse(ImagePlan.NONE).lastGood();
    }

    /**
     * Stores what the next pass and the runner function need of a pool's count.
     *
     * @param withSample false to leave the samples as they are now, since a scheduled pass may have added one meanwhile
     */
    public void save(String pool, JobCount count, boolean withSample, Instant now) {
        if (withSample) {
            pools.put(pool, count.next());
        } else {
            pools.update(
                    pool,
                    before ->
                            count.next().withCounts(before.map(PoolJobs::counts).orElse(null)));
        }
        if (count.vms() != null) {
            imagePlans.put(pool, count.vms().plan());
        }
        count.renew().forEach(machineId -> renewRunnersOn(machineId, now));
    }

    /** Has each idle runner of a pool removed. Its machine gets another only if the CI system's checks pass. */
    public void renewRunners(String pool, Instant now) {
        access.all().forEach((machineId, granted) -> {
            if (granted.pool().equals(pool)) {
                renewRunnersOn(machineId, now);
            }
        });
    }

    private void renewRunnersOn(String machineId, Instant now) {
        access.update(
                machineId,
                before -> before.map(known -> known.renewingRunners(now)).orElse(null));
    }

    /** The pool's stored samples from a time on, by its name. It is empty if there are none. */
    public Map<String, DemandHistory> jobCounts(String pool, Instant from) {
        return pools.get(pool)
                .map(PoolJobs::counts)
                .filter(counts -> counts.end().isAfter(from))
                .map(counts -> Map.of(pool, DemandHistory.merge(List.of(counts), from)))
                .orElse(Map.of());
    }

    public JobArrivals arrivals(String pool) {
        return pools.get(pool).orElse(PoolJobs.NONE).arrivals();
    }

    /**
     * Sets whether a machine is draining, in which case the runner function gives it no runner. A machine with no
     * access item gets none anyway.
     */
    public void setDraining(String machineId, boolean draining, boolean powerOff) {
        access.update(
                machineId,
                before -> before.map(known -> known.draining(draining).poweringOff(powerOff))
                        .orElse(null));
    }

    /** Refuses a pool's machines new runners for good, and has their agents remove themselves. */
    public void disown(String pool, Map<String, AgentAccess> machines, Instant now) {
        Predicate<AgentAccess> owned = granted -> granted.pool().equals(pool) && !granted.disowned();
        machines.forEach((machineId, granted) -> {
            if (owned.test(granted)) {
                access.update(
                        machineId,
                        latest -> latest.filter(owned)
                                .map(known -> known.disowning(now))
                                .orElse(null));
            }
        });
    }
}

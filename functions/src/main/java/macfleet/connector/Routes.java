package macfleet.connector;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.model.CiJob;
import org.jspecify.annotations.Nullable;

/**
 * What the public functions know of the config.
 *
 * @param endpoint the stack's {@code EndpointUrl}, which takes webhooks. No machine is told it
 * @param agentApi null from the moment that an upgrade adds that API until it has stored the config
 * @param pools those with a connector, in the config's order
 */
public record Routes(String endpoint, @Nullable AgentApi agentApi, List<Route> pools) {
    public static final Routes NONE = new Routes("", null, List.of());

    /** During a rollback, the connector of a CI system that only the newer version knows is read as null. */
    public Routes {
        pools = Lists.filter(pools, route -> route.connector() != null);
    }

    /** A pool and its connector. The jobs of one that {@code observes} run on other machines. */
    public record Route(String pool, ConnectorSettings connector, boolean observes) {}

    /**
     * The API that machines call.
     *
     * @param linuxRoleId the stack's own role for Linux machines, which a job may reach
     */
    public record AgentApi(String url, String linuxRoleId) {}

    public static Routes of(String endpoint, @Nullable AgentApi agentApi, List<PoolSettings> pools) {
        return new Routes(
                endpoint,
                agentApi,
                pools.stream()
                        .flatMap(pool -> pool.connector().stream()
                                .map(connector -> new Route(pool.name(), connector, pool.observe())))
                        .toList());
    }

    public Optional<ConnectorSettings> connector(String pool) {
        return route(pool).map(Route::connector);
    }

    /** Empty if the pool has lost its connector or only observes, and so gets no runners. */
    public Optional<ConnectorSettings> givingRunnersTo(String pool) {
        return route(pool).filter(route -> !route.observes()).map(Route::connector);
    }

    public List<String> connections() {
        return List.copyOf(
                new LinkedHashSet<>(Lists.map(pools, route -> route.connector().connection())));
    }

    public List<Route> using(String connection) {
        return Lists.filter(pools, route -> route.connector().connection().equals(connection));
    }

    /**
     * The pools whose history includes a job: the pool that ran it, or else the first that could, and every pool with
     * {@code observe} that could.
     */
    public List<String> poolsFor(JobRow row) {
        List<Route> able = able(row);
        Optional<Route> working = Lists.first(able, route -> route.pool().equals(row.ranOn()))
                .or(() -> Lists.first(able, route -> !route.observes()));
        return Lists.map(
                Lists.filter(able, route -> route.observes() || working.equals(Optional.of(route))), Route::pool);
    }

    /** The pools that a job may be routed to. */
    public List<String> ableToRun(JobRow row) {
        return Lists.map(able(row), Route::pool);
    }

    boolean oneJobMachineMayRun(JobRow row) {
        return Lists.anyMatch(
                using(row.connection()),
                route -> route.connector().jobs().oneJob() && route.connector().mayTake(row.job()));
    }

    boolean severalCanRun(JobRow row) {
        return Lists.count(able(row), route -> !route.observes()) > 1;
    }

    private List<Route> able(JobRow row) {
        return Lists.filter(using(row.connection()), route -> route.connector().canRun(row.job()));
    }

    /** Whether a job is worth storing: it is meant for self-hosted machines, or could be or was given to one of macfleet's runners. */
    public boolean concerns(String connection, CiJob job) {
        return Lists.anyMatch(using(connection), route -> route.connector().concerns(job));
    }

    private Optional<Route> route(String pool) {
        return Lists.first(pools, route -> route.pool().equals(pool));
    }
}

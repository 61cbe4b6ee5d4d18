package macfleet.connector;

import java.util.List;
import java.util.Optional;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.model.CiJob;

/**
 * What the public functions know of the config.
 *
 * @param endpoint the stack's {@code EndpointUrl}
 * @param pools those with a connector, in the config's order
 */
public record Routes(String endpoint, List<Route> pools) {
    public static final Routes NONE = new Routes("", List.of());

    /** A pool and its connector. The jobs of one that {@code observes} run on other machines. */
    public record Route(String pool, ConnectorSettings connector, boolean observes) {}

    public static Routes of(String endpoint, List<PoolSettings> pools) {
        return new Routes(
                endpoint,
                pools.stream()
                        .flatMap(pool -> pool.connector().stream()
                                .map(connector -> new Route(pool.name(), connector, pool.observe())))
                        .toList());
    }

    public Optional<ConnectorSettings> connector(String pool) {
        return pools.stream()
                .filter(route -> route.pool().equals(pool))
                .map(Route::connector)
                .findFirst();
    }

    /** Empty if the pool has lost its connector or only observes, and so gets no runners. */
    Optional<ConnectorSettings> givingRunnersTo(String pool) {
        return pools.stream()
                .filter(route -> route.pool().equals(pool) && !route.observes())
                .map(Route::connector)
                .findFirst();
    }

    List<String> connections() {
        return pools.stream()
                .map(route -> route.connector().connection())
                .distinct()
                .toList();
    }

    List<Route> using(String connection) {
        return pools.stream()
                .filter(route -> route.connector().connection().equals(connection))
                .toList();
    }

    /** A job counts for the first pool that can run it. */
    public Optional<String> poolFor(String connection, CiJob job) {
        return using(connection).stream()
                .filter(route -> route.connector().canRun(job))
                .map(Route::pool)
                .findFirst();
    }

    /** Jobs for the CI system's own machines are not stored. */
    boolean concerns(String connection, CiJob job) {
        return using(connection).stream().anyMatch(route -> route.connector().selfHosted(job));
    }
}

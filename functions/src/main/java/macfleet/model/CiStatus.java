package macfleet.model;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a connector knows about one pool, beyond its job counts.
 *
 * @param problem why no new machine could get a runner now
 * @param unroutable the oldest few of the connection's queued jobs that no pool can run. Only its first pool has them
 * @param imageProblems what is wrong with the pool's VM images, by a key that lasts as long as the cause. A stored item may lack it
 */
public record CiStatus(
        @Nullable String problem,
        @Nullable CiJob oldestQueued,
        List<CiJob> unroutable,
        Map<String, String> imageProblems) {
    /** For a pool with no connector. */
    public static final CiStatus NONE = new CiStatus(null, null, List.of(), Map.of());

    public CiStatus {
        imageProblems = requireNonNullElse(imageProblems, Map.of());
    }
}

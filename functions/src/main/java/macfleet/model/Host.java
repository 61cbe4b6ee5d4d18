package macfleet.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Dedicated Host that has not been released.
 *
 * @param inGroup whether it belongs to a host resource group, and so cannot be launched on by id
 */
public record Host(
        String id,
        String type,
        String zone,
        State state,
        Instant allocatedAt,
        List<String> instanceIds,
        boolean inGroup,
        @Nullable String owner,
        @Nullable String purchase,
        boolean keep) {

    /** EC2 does not allow a Mac host to be released sooner. */
    public static final Duration MINIMUM_ALLOCATION = Duration.ofHours(24);

    /** EC2's states, by what they mean for a launch. */
    public enum State {
        AVAILABLE,
        /** New or scrubbing, and not billed. */
        PENDING,
        /** EC2 suspects a fault, and may yet clear it. */
        UNDER_ASSESSMENT,
        /** Permanently failed, and no longer billed. */
        FAILED
    }

    /** How long a scrub takes by AWS's account, until a pool has seen its own. */
    public static Duration usualScrub(String type) {
        return Duration.ofMinutes(type.startsWith("mac1.") ? 50 : 110);
    }

    public Instant releasableAt() {
        return allocatedAt.plus(MINIMUM_ALLOCATION);
    }

    public boolean billed() {
        return state == State.AVAILABLE || state == State.UNDER_ASSESSMENT;
    }
}

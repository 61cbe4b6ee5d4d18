package macfleet.policy;

import java.time.Duration;
import java.time.Instant;

/** The seam between the planner and the economics of a Mac pool. Its methods are pure. */
public interface Policy {
    /** How much history is kept. */
    Duration MEMORY = Duration.ofDays(28);

    /** How often {@link #learn} runs. */
    Duration LEARN_EVERY = Duration.ofHours(1);

    /** How much demand {@link #recommend} sees. */
    Duration RECENT = Duration.ofHours(2);

    /** The policy that the stack runs. */
    static Policy standard() {
        return new MarginalCostPolicy();
    }

    /** The slow part: digests up to {@link #MEMORY} of history. */
    LearnedModel learn(DemandHistory history, int jobsPerMachine);

    /** The quick part, run every minute. */
    Recommendation recommend(LearnedModel model, PolicyInput input, CostModel costs);

    /** The most Macs that the usual load is worth at any time within {@code ahead}, for when the queue cannot be seen. */
    int usualSize(LearnedModel model, Instant now, Duration ahead, CostModel costs);
}

package macfleet.workflow.steps;

import java.time.Duration;
import java.util.List;
import macfleet.aws.Batches;
import macfleet.ci.RateLimit;
import macfleet.state.Purchase;

/** Chooses the machines of a launch whose runners are registered while they boot. See {@link RunnerRegistration}. */
final class Preregistration {
    /** Machines that were launched this recently will ask for their runners in the same period of a rate limit. */
    private static final Duration SAME_BURST = Duration.ofMinutes(1);

    /** A batch makes one call at a time, and GitHub allows 100 calls at once. At half a second a call, this is 10 seconds of work. */
    private static final int BATCH_SIZE = 20;

    private Preregistration() {}

    /** Empty unless the pool has just launched more machines than the CI system's limit has runners for. */
    static List<List<String>> batches(StepContext step) {
        int limit = step.pool
                .connector()
                .flatMap(connector -> step.services.ciSystems().of(connector).createRunnerLimit(connector))
                .map(RateLimit::calls)
                .orElse(Integer.MAX_VALUE);
        List<Purchase> burst = step.state().purchases().all().stream()
                .filter(purchase -> purchase.lastSent().isAfter(step.now().minus(SAME_BURST)))
                .toList();
        if (burst.stream().mapToInt(purchase -> purchase.made().size()).sum() <= limit) {
            return List.of();
        }
        return Batches.of(
                burst.stream()
                        .filter(purchase -> purchase.plan().equals(step.plan().plan()))
                        .flatMap(purchase -> purchase.made().keySet().stream())
                        .sorted()
                        .limit(limit)
                        .toList(),
                BATCH_SIZE);
    }
}

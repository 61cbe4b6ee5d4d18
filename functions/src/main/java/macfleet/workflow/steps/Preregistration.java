package macfleet.workflow.steps;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import macfleet.Lists;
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

    /**
     * Empty unless this launch takes the pool's recent machines past the CI system's limit. The burst's later launches
     * return nothing, since two invocations at once could spend the limit on the same machines. Those that will boot first
     * are chosen.
     */
    static List<List<String>> batches(StepContext step) {
        int limit = step.pool
                .connector()
                .flatMap(connector -> step.services.ciSystems().of(connector).createRunnerLimit(connector))
                .map(RateLimit::calls)
                .orElse(Integer.MAX_VALUE);
        List<Purchase> burst = step.state().purchases().all().stream()
                .filter(purchase -> purchase.lastSent().isAfter(step.now().minus(SAME_BURST)))
                .sorted(Comparator.comparing(Purchase::lastSent))
                .toList();
        List<Purchase> earlier = Lists.filter(
                burst, purchase -> !purchase.plan().equals(step.plan().plan()));
        if (machines(burst).count() <= limit || machines(earlier).count() > limit) {
            return List.of();
        }
        return Batches.of(machines(burst).limit(limit).toList(), BATCH_SIZE);
    }

    private static Stream<String> machines(List<Purchase> purchases) {
        return purchases.stream()
                .flatMap(purchase -> purchase.made().keySet().stream().sorted());
    }
}

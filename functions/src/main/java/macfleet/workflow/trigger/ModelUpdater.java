package macfleet.workflow.trigger;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.config.DemandSettings;
import macfleet.config.PoolSettings;
import macfleet.demand.PolicySizing;
import macfleet.model.Reading;
import macfleet.policy.DemandHistory;
import macfleet.policy.LearnedModel;
import macfleet.policy.Policy;
import macfleet.policy.spares.ArrivalModel;
import macfleet.state.MetricFaults;
import macfleet.state.PoolState;
import macfleet.state.Stall;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import macfleet.store.StoredHistory;
import macfleet.store.StoredModel;
import macfleet.workflow.Services;

/**
 * Updates the learned models: a Mac pool's from the history of its job counts, and that of a fleet with a connector
 * from the times at which its jobs were queued.
 */
final class ModelUpdater {
    /** CloudWatch keeps one-minute samples this long, so a new pool starts with up to this much history. */
    private static final Duration CLOUDWATCH_KEEPS = Duration.ofDays(15).minusHours(1);

    /** The end of the history is read again, for samples that came late. */
    private static final Duration REREAD = Duration.ofMinutes(15);

    /** Keeps a pass short. At this rate all of a stack's pools still learn on time. */
    private static final int MOST_AT_ONCE = 4;

    private final Services services;

    ModelUpdater(Services services) {
        this.services = services;
    }

    void learn(Deployment deployment, StackState stackState) {
        Map<String, StoredModel> models = stackState.learned();
        Instant minute = services.now().truncatedTo(ChronoUnit.MINUTES);
        Function<PoolSettings, StoredModel> last = pool -> models.getOrDefault(pool.name(), StoredModel.NONE);
        List<PoolSettings> due = Lists.filter(
                deployment.pools(),
                pool -> (PolicySizing.appliesTo(pool) || pool.connector().isPresent())
                        && !minute.isBefore(last.apply(pool)
                                .at()
                                .plus(pool.mac().isPresent() ? Policy.LEARN_EVERY : ArrivalModel.LEARN_EVERY)));
        due.sort(comparing(last.andThen(StoredModel::at)));
        for (PoolSettings pool : due.subList(0, Math.min(due.size(), MOST_AT_ONCE))) {
            try {
                PoolState state = stackState.state(pool.name()).value();
                if (pool.mac().isPresent()) {
                    learnDemand(pool, state, minute);
                } else {
                    learnArrivals(pool.name(), last.apply(pool).arrivals(), state, minute);
                }
            } catch (RuntimeException e) {
                // The pool keeps its previous model, and the next pass tries again.
                services.telemetry().error(pool.name(), e);
            }
        }
    }

    private void learnArrivals(String pool, ArrivalModel before, PoolState state, Instant now) {
        ArrivalModel model =
                before.learn(services.connectors().arrivals(pool), state.times().fleetBoot(), now);
        services.table().saveModel(pool, new StoredModel(now, LearnedModel.NONE, model));
    }

    private void learnDemand(PoolSettings pool, PoolState state, Instant now) {
        // A pool that moves to a connector keeps what it has learned from its metrics.
        DemandSettings.Queue queue = pool.demand().queue();
        Optional<DemandHistory> known = services.table()
                .history(pool.name())
                .filter(history -> queue == null
                        || (history.source() != null
                                && history.source().queued().equals(queue.queued())))
                .map(StoredHistory::demand);
        Instant from = Collections.max(List.of(
                now.minus(CLOUDWATCH_KEEPS),
                known.map(demand -> demand.end().minus(REREAD)).orElse(Instant.EPOCH)));
        Reading<Map<String, DemandHistory>> counts = queue == null
                ? Reading.of(services.connectors().jobCounts(pool.name(), from))
                : services.demand().jobCounts(List.of(pool), from, now);
        if (counts.value().isEmpty()) {
            return;
        }
        DemandHistory added = counts.value().get().get(pool.name());
        // A pool that observes has no machines to check the counts against.
        DemandHistory ours = added == null || (pool.observe() && known.isPresent())
                ? added
                : ownJobs(added, known.isEmpty(), state, pool.demand().jobsPerMachine());
        List<DemandHistory> parts =
                Stream.concat(known.stream(), Stream.ofNullable(ours)).toList();
        DemandHistory demand = (parts.isEmpty()
                        ? new DemandHistory(now, new int[0], new int[0])
                        : DemandHistory.merge(parts, now.minus(Policy.MEMORY)))
                .missing(unusableFrom(state, now), now);
        LearnedModel model = Policy.standard().learn(demand, pool.demand().jobsPerMachine());
        services.table().saveHistory(pool.name(), new StoredHistory(queue, demand));
        services.table().saveModel(pool.name(), new StoredModel(now, model, ArrivalModel.NONE));
    }

    /**
     * Removes from the reported counts the jobs that are not the pool's. The first history describes the fleet that ran
     * the jobs before this pool, so only jobs that never ended are removed from it. Later counts are capped at the
     * capacity of the machines in the state, which remembers each machine for longer than the time between two updates.
     */
    private static DemandHistory ownJobs(DemandHistory reported, boolean first, PoolState state, int jobsPerMachine) {
        int room = state.machines().byId().size() * jobsPerMachine;
        if (first) {
            int least = Arrays.stream(reported.running())
                    .filter(jobs -> jobs != DemandHistory.MISSING)
                    .min()
                    .orElse(0);
            return reported.less(0, Math.max(0, least - room), Integer.MAX_VALUE);
        }
        return reported.less(
                state.demand().metricFaults().unservable(),
                state.demand().metricFaults().phantomRunning(),
                room);
    }

    /** Frozen counts, and those of a pool in which nothing works, say nothing about its demand. */
    private static Instant unusableFrom(PoolState state, Instant now) {
        MetricFaults.Unchanged unchanged = state.demand().metricFaults().unchanged();
        if (unchanged != null && unchanged.frozen()) {
            return unchanged.since();
        }
        Stall stall = state.demand().stall();
        return stall != null && stall.failedTrials() > 0 ? stall.began() : now;
    }
}

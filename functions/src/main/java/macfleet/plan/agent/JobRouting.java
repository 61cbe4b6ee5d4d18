package macfleet.plan.agent;

import static java.util.Comparator.comparing;
import static macfleet.Lists.first;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.model.CiJob;
import macfleet.state.BackoffKey;
import macfleet.state.MachineRecord;
import macfleet.state.ManualOverride;
import macfleet.state.PoolState;

/**
 * Chooses the pool that each of a connection's jobs counts for: the first pool in the config that can run the job and
 * has room. A pool with {@code observe} also counts every job that it can run, without taking the job from another
 * pool. The CI system, not macfleet, chooses the runner.
 */
public final class JobRouting {
    /** One pool, and the jobs that it is given, each list in the order of {@link #route}'s. */
    public static final class Share {
        public final List<CiJob> jobs = new ArrayList<>();

        /** The jobs on this pool's runners that count for another pool or for none. */
        public final List<CiJob> otherJobs = new ArrayList<>();

        /** The jobs that no pool can run, and whose labels come nearest to this pool's. */
        public final List<CiJob> unrunnable = new ArrayList<>();

        private final ConnectorSettings connector;
        private final boolean observes;
        private final int room;
        private final Set<String> held;

        /** {@code held} are the ids of its held jobs, which stay with it and need no room. */
        public Share(PoolSettings pool, PoolState state, ManualOverride request, Set<String> held, Instant now) {
            this.connector = pool.connector().orElseThrow();
            this.observes = pool.observe();
            this.room = mostMachines(pool, state, request, now) * pool.demand().jobsPerMachine();
            this.held = held;
        }

        private boolean hasRoom() {
            return jobs.size() - held.size() < room;
        }
    }

    /** A job, and the pools that can run it and do not only observe. */
    private record Match(CiJob job, List<Share> pools) {}

    private JobRouting() {}

    /**
     * Adds each queued or running job to the shares.
     *
     * @param pools those of one connection, in the config's order
     * @param runsOn the pool whose runner has a job, if it is one of macfleet's
     */
    public static void route(List<Share> pools, List<CiJob> jobs, Function<CiJob, Optional<Share>> runsOn) {
        // A pool's own running jobs use its room first, then its queue. Only then is it clear whether a job strayed to
        // a later pool or overflowed.
        List<Match> queued = new ArrayList<>();
        Map<Match, Share> strays = new LinkedHashMap<>();
        for (CiJob job : jobs) {
            List<Share> able = Lists.filter(pools, pool -> pool.connector.canRun(job));
            Lists.filter(able, pool -> pool.observes).forEach(pool -> pool.jobs.add(job));
            if (able.isEmpty()) {
                nearest(pools, job).unrunnable.add(job);
            }
            Match match = new Match(job, Lists.filter(able, pool -> !pool.observes));
            Optional<Share> first = first(match.pools(), pool -> true);
            Optional<Share> runner = runsOn.apply(job);
            if (job.status() == CiJob.Status.QUEUED) {
                queued.add(match);
            } else if (runner.isPresent() && !runner.equals(first)) {
                strays.put(match, runner.get());
            } else if (runner.isPresent() || job.runnerName() == null) {
                first.ifPresent(pool -> pool.jobs.add(job));
            }
        }
        queued.forEach(match -> choose(match.pools(), match.job()).ifPresent(pool -> pool.jobs.add(match.job())));
        strays.forEach((match, pool) -> {
            List<Share> able = match.pools();
            boolean overflowed =
                    able.contains(pool) && !Lists.anyMatch(able.subList(0, able.indexOf(pool)), Share::hasRoom);
            (overflowed ? pool.jobs : pool.otherJobs).add(match.job());
        });
        pools.forEach(pool -> pool.jobs.sort(comparing(CiJob::queuedAt)));
    }

    /** Whether a job asks for something of the pool's own: a label, an image or its queue. */
    static boolean seemsMeantFor(ConnectorSettings pool, CiJob job) {
        return pool.selfHosted(job)
                && (pool.sharesRunners(job) || !pool.imagesNamedBy(job).isEmpty());
    }

    /**
     * The pool that a queued job counts for. If all pools are full, that is the first pool that may have machines. If
     * no pool may, as when all are paused, it is the first pool, which then alerts on the job.
     */
    private static Optional<Share> choose(List<Share> able, CiJob job) {
        return first(able, pool -> pool.room > 0 && pool.held.contains(job.id()))
                .or(() -> first(able, pool -> pool.room > 0 && pool.hasRoom()))
                .or(() -> first(able, pool -> pool.room > 0))
                .or(() -> first(able, pool -> true));
    }

    private static Share nearest(List<Share> pools, CiJob job) {
        return first(pools, pool -> seemsMeantFor(pool.connector, job))
                .or(() -> first(pools, pool -> pool.connector.mayTake(job)))
                .orElse(pools.get(0));
    }

    private static int mostMachines(PoolSettings pool, PoolState state, ManualOverride request, Instant now) {
        int most = switch (request.mode(now)) {
            case PAUSE, RETIRE, DISOWN -> 0;
            case EXACTLY -> Math.min(pool.max(), request.size());
            case FOLLOW_DEMAND, AT_LEAST -> pool.max();
        };

        return state.backoffs().blocks(BackoffKey.MORE_JOBS, now)
                ? (int) Math.min(
                        most,
                        Lists.count(
                                state.machines().byId().values(),
                                machine -> machine.endedAt() == null && machine.boot() == MachineRecord.Boot.UP))
                : most;
    }
}

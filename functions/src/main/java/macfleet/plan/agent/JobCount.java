package macfleet.plan.agent;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.model.CiJob;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.policy.DemandHistory;
import macfleet.policy.Policy;
import macfleet.policy.spares.JobArrivals;
import macfleet.state.runner.PoolJobs;
import org.jspecify.annotations.Nullable;

/**
 * A pool's jobs, counted by id against its runners. It needs nothing of EC2, so the trigger can store it while EC2 cannot be read.
 *
 * @param queued the jobs that no runner has taken, oldest first
 * @param held the queued jobs that the CI system holds back
 * @param demand the jobs that the pool is sized for
 * @param idleRunner whether jobs that are demand wait beside an idle runner
 * @param renew the machines whose idle runners should be replaced
 * @param vms null unless the pool has VMs
 * @param next what the next pass starts from. Its counts end with {@code demand}, unless the CI system cannot be read
 */
public record JobCount(
        PoolSlots slots,
        List<CiJob> queued,
        List<CiJob> held,
        int running,
        Demand demand,
        boolean idleRunner,
        Set<String> renew,
        @Nullable VmCount vms,
        PoolJobs next) {
    /** A job is often queued for seconds and then cancelled, or held for an approval, and a host cannot be released for a day. */
    static final Duration STAYS_QUEUED = Duration.ofSeconds(45);

    /** Enough for the planner, and for the policy to miss one of its updates. */
    private static final Duration SAMPLES_KEPT = Policy.RECENT.plus(Policy.LEARN_EVERY);

    /** By this long after a job starts, a poll of the API has found the start even if its webhook was lost. */
    private static final Duration START_KNOWN_WITHIN = Duration.ofMinutes(5);

    /** Of the {@code queued} jobs, {@code justQueued} have not yet waited for {@link #STAYS_QUEUED}. */
    public record Demand(int queued, int justQueued, int running) {}

    /** {@code emptying} are the Macs that the pool would drain if they were empty. */
    public static JobCount of(PoolSettings pool, ConnectorSnapshot read, Set<String> emptying, Instant now) {
        ConnectorSettings connector = pool.connector().orElseThrow();
        PoolJobs before = read.remembered();
        PoolSlots slots = PoolSlots.of(connector, read, now);
        List<CiJob> started = Lists.filter(read.jobs(), job -> job.status() == CiJob.Status.RUNNING);
        List<CiJob> queued = notStarted(read.jobs(), started, slots);
        // The jobs of a pool that only observes run on another fleet. A one-job machine that has another pool's job
        // will never run one of its own.
        int running = pool.observe()
                ? started.size()
                : Lists.count(
                        slots.all(),
                        slot -> slot.busy()
                                && (slot.job() == null
                                        || slot.oneJob()
                                        || !read.otherJobs().contains(slot.job())));
        HeldJobFinder.Result queue = new HeldJobFinder(queued, started, slots).find(before.held());
        VmCount vms = connector.jobs().vms() == null ? null : VmCount.of(pool, read, queue, slots, emptying);

        // A job whose VM is booting already has a slot. A job whose image is missing could not run on a new Mac either.
        int starting = vms == null ? 0 : vms.demand().starting();
        int waiting = queue.runnable().size()
                - starting
                - (vms == null ? 0 : vms.demand().stranded());
        long justQueued =
                Lists.count(queue.runnable(), job -> now.isBefore(job.queuedAt().plus(STAYS_QUEUED)));
        Demand demand = new Demand(waiting, (int) Math.min(waiting, justQueued), running + starting);
        PoolJobs next = new PoolJobs(
                read.connection().failure() == null
                        ? DemandHistory.adding(before.counts(), demand.queued, demand.running, now, SAMPLES_KEPT)
                        : before.counts(),
                queue.remember(),
                before.missed()
                        .adding(
                                Lists.filter(
                                        read.unrunnable(),
                                        job -> JobRouting.seemsMeantFor(connector, job) || connector.mayTake(job)),
                                now),
                vms == null ? null : vms.use(),
                vms == null ? null : vms.history(),
                pool.fleet().isPresent() ? before.arrivals().with(read.jobs(), queue.held(), now) : JobArrivals.NONE);
        return new JobCount(slots, queued, queue.held(), running, demand, queue.idleRunner(), queue.renew(), vms, next);
    }

    /**
     * The queued jobs, less those that have just started. An agent reports a job's start before the CI system does, so
     * a busy runner with no known job is taken to have the oldest job that it can run.
     */
    private static List<CiJob> notStarted(List<CiJob> jobs, List<CiJob> started, PoolSlots slots) {
        List<CiJob> queued = Lists.filter(jobs, job -> job.status() == CiJob.Status.QUEUED);
        if (queued.isEmpty()) {
            return queued;
        }
        slots.all().stream()
                .filter(slot ->
                        slot.busy() && slot.job() == null && slot.report().runner() != null)
                .sorted(comparing(RunnerSlot::busySince))
                .skip(Lists.count(started, job -> job.runnerName() == null))
                .filter(slot -> slots.now().isBefore(slot.busySince().plus(START_KNOWN_WITHIN)))
                .forEach(slot -> Lists.first(
                                queued,
                                job -> !job.queuedAt().isAfter(slot.busySince())
                                        && requireNonNull(slot.report().runner())
                                                .settings()
                                                .canRun(job))
                        .ifPresent(queued::remove));
        return queued;
    }
}

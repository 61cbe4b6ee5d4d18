package macfleet.connector;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import macfleet.config.ConnectorSettings;
import macfleet.config.VmSettings;
import macfleet.connector.vms.ImageDemand;
import macfleet.connector.vms.ImageHistory;
import macfleet.connector.vms.ImagePlan;
import macfleet.connector.vms.ImagePlanner;
import macfleet.connector.vms.ImageProblems;
import macfleet.connector.vms.ImageUse;
import macfleet.connector.vms.PoolSlot;
import macfleet.model.CiJob;
import macfleet.model.CiStatus;
import org.jspecify.annotations.Nullable;

/** Turns the open jobs and the agents' reports into each pool's {@link PoolJobs}, and into its {@link ImagePlan} if it has VMs. */
public final class JobCounter {
    private static final int UNROUTABLE_KEPT = 3;

    private final ConnectorTable table;
    private final Instant now;
    private final Routes routes;
    private final Map<String, AgentAccess> access;
    private final Map<String, RunnerReport> reports;
    private final Map<String, PollStatus> polls;

    /** Queued and running jobs, oldest first. */
    private final Map<String, List<CiJob>> byPool = new HashMap<>();

    private final Map<String, List<CiJob>> unroutableByConnection = new HashMap<>();
    private final Map<String, CiJob> byRunner = new HashMap<>();

    public JobCounter(ConnectorTable table, Instant now) {
        this.table = table;
        this.now = now;
        routes = table.routes();
        table.jobs.open().stream()
                .filter(row -> row.job().status() != CiJob.Status.WAITING)
                .sorted(comparing(row -> row.job().queuedAt()))
                .forEach(this::add);
        access = table.access.all();
        reports = table.reports.all();
        polls = table.polls.all();
    }

    /**
     * Stores the counts of every pool.
     *
     * @param scheduled only such a pass adds to the history, since one that a webhook starts always finds a job queued
     * @param emptying the Macs that a pool would drain if they were empty
     */
    public void count(boolean scheduled, Function<String, Set<String>> emptying) {
        for (Routes.Route route : routes.pools()) {
            table.pools.update(
                    route.pool(),
                    before -> count(route, before.orElse(PoolJobs.NONE), scheduled, emptying.apply(route.pool())));
        }
    }

    private PoolJobs count(Routes.Route route, PoolJobs last, boolean scheduled, Set<String> emptying) {
        ConnectorSettings connector = route.connector();
        PoolRunners runners = PoolRunners.of(route.pool(), access, reports, byRunner, now);
        List<CiJob> open = byPool.getOrDefault(route.pool(), List.of());
        List<CiJob> waiting =
                open.stream().filter(job -> job.status() == CiJob.Status.QUEUED).toList();
        int queued = Math.max(0, waiting.size() - runners.justStarted().size());
        int running = route.observes() ? open.size() - waiting.size() : runners.busy();

        VmSettings vms = connector.jobs().vms();
        ImageUse use = null;
        ImageHistory history = null;
        Map<String, String> imageProblems = Map.of();
        if (vms != null) {
            use = requireNonNullElse(last.images(), ImageUse.NONE).updated(connector, open);
            List<PoolSlot> slots = runners.slots(access);
            history = requireNonNullElse(last.imageHistory(), ImageHistory.NONE).updated(vms, slots, now);
            List<CiJob> notStarted = withoutStarted(connector, waiting, runners.justStarted());
            table.imagePlans.put(
                    route.pool(), ImagePlanner.plan(connector, notStarted, slots, use, history, emptying, now));
            imageProblems = ImageProblems.of(route.pool(), vms, slots, use, history, now);
            // A job whose VM is booting has its slot. Counted as queued, it would look like a job that idle machines
            // pass over.
            ImageDemand demand = ImageDemand.of(connector, notStarted, slots, use, history, now);
            queued = notStarted.size() - demand.starting() - demand.stranded();
            running += demand.starting();
        }

        PollStatus poll = polls.get(connector.connection());
        CiStatus status = new CiStatus(
                problem(route.pool(), poll).or(runners::sharedProblem).orElse(null),
                waiting.isEmpty() ? null : waiting.get(0),
                unroutable(route),
                imageProblems);
        // While the CI system cannot be polled, the counts say nothing about demand.
        if (poll == null || poll.failure() != null) {
            return new PoolJobs(last.counts(), last.latest(), status, runners.running(), use, history);
        }
        PoolJobs.Sample sample = new PoolJobs.Sample(now, queued, running);
        return scheduled
                ? new PoolJobs(sample.addedTo(last.counts()), null, status, runners.running(), use, history)
                : new PoolJobs(last.counts(), sample, status, runners.running(), use, history);
    }

    /** Each of the VMs is taken to have started the oldest job for its image. */
    private static List<CiJob> withoutStarted(
            ConnectorSettings connector, List<CiJob> waiting, List<RunnerReport> started) {
        List<CiJob> rest = new ArrayList<>(waiting);
        for (RunnerReport report : started) {
            rest.stream()
                    .filter(job -> ImageUse.label(connector, job).equals(report.image()))
                    .findFirst()
                    .ifPresent(rest::remove);
        }
        return rest;
    }

    private void add(JobRow row) {
        CiJob job = row.job();
        List<String> pools = routes.poolsFor(row.connection(), job);
        pools.forEach(
                pool -> byPool.computeIfAbsent(pool, key -> new ArrayList<>()).add(job));
        if (pools.isEmpty() && job.status() == CiJob.Status.QUEUED) {
            unroutableByConnection
                    .computeIfAbsent(row.connection(), key -> new ArrayList<>())
                    .add(job);
        }
        if (job.status() == CiJob.Status.RUNNING && job.runnerName() != null) {
            byRunner.put(job.runnerName(), job);
        }
    }

    /** A connection's first pool reports them. */
    private List<CiJob> unroutable(Routes.Route route) {
        String connection = route.connector().connection();
        return route.equals(routes.using(connection).get(0))
                ? unroutableByConnection.getOrDefault(connection, List.of()).stream()
                        .limit(UNROUTABLE_KEPT)
                        .toList()
                : List.of();
    }

    private static Optional<String> problem(String pool, @Nullable PollStatus poll) {
        if (poll == null) {
            return Optional.ofNullable(PoolJobs.NONE.status().problem());
        }
        return Optional.ofNullable(
                poll.failure() != null
                        ? poll.failure().message()
                        : poll.refusals().get(pool));
    }
}

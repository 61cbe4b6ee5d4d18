package macfleet.connector;

import static java.util.Comparator.comparing;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import macfleet.model.CiJob;
import macfleet.model.CiStatus;
import org.jspecify.annotations.Nullable;

/** Turns the open jobs and the agents' reports into each pool's {@link PoolJobs}. */
public final class JobCounter {
    private static final int UNROUTABLE_KEPT = 3;

    private JobCounter() {}

    /** Only a {@code scheduled} pass adds to the history, since one that a webhook starts always finds a job queued. */
    public static void count(ConnectorTable table, boolean scheduled, Instant now) {
        Routes routes = table.routes();
        Map<String, List<CiJob>> queued = new HashMap<>();
        Map<String, List<CiJob>> unroutableByConnection = new HashMap<>();
        Map<String, Integer> running = new HashMap<>();
        Map<String, CiJob> byRunner = new HashMap<>();
        for (JobRow row : table.jobs.open().stream()
                .sorted(comparing((JobRow each) -> each.job().queuedAt()))
                .toList()) {
            CiJob job = row.job();
            Optional<String> pool = routes.poolFor(row.connection(), job);
            if (job.status() == CiJob.Status.QUEUED) {
                (pool.isPresent() ? queued : unroutableByConnection)
                        .computeIfAbsent(pool.orElse(row.connection()), key -> new ArrayList<>())
                        .add(job);
            } else if (job.status() == CiJob.Status.RUNNING) {
                pool.ifPresent(name -> running.merge(name, 1, Integer::sum));
                if (job.runnerName() != null) {
                    byRunner.put(job.runnerName(), job);
                }
            }
        }
        Map<String, AgentAccess> access = table.access.all();
        Map<String, RunnerReport> reports = table.reports.all();
        Map<String, PollStatus> polls = table.polls.all();
        for (Routes.Route route : routes.pools()) {
            String connection = route.connector().connection();
            PoolRunners runners = PoolRunners.of(route.pool(), access, reports, byRunner, now);
            List<CiJob> waiting = queued.getOrDefault(route.pool(), List.of());
            List<CiJob> unroutable = route.equals(routes.using(connection).get(0))
                    ? unroutableByConnection.getOrDefault(connection, List.of())
                    : List.of();
            PollStatus poll = polls.get(connection);
            CiStatus status = new CiStatus(
                    problem(route.pool(), poll).or(runners::sharedProblem).orElse(null),
                    waiting.isEmpty() ? null : waiting.get(0),
                    unroutable.stream().limit(UNROUTABLE_KEPT).toList());
            PoolJobs.Sample sample = new PoolJobs.Sample(
                    now,
                    Math.max(0, waiting.size() - runners.justStarted()),
                    route.observes() ? running.getOrDefault(route.pool(), 0) : runners.busy());
            table.pools.update(route.pool(), before -> {
                PoolJobs last = before.orElse(PoolJobs.NONE);
                // While the CI system cannot be polled, the counts say nothing about demand.
                if (poll == null || poll.failure() != null) {
                    return new PoolJobs(last.counts(), last.latest(), status, runners.running());
                }
                return scheduled
                        ? new PoolJobs(sample.addedTo(last.counts()), null, status, runners.running())
                        : new PoolJobs(last.counts(), sample, status, runners.running());
            });
        }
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

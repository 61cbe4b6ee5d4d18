package macfleet.connector;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.aws.AgentScripts;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.model.CiJob;
import macfleet.plan.agent.JobRouting;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.state.ManualOverride;
import macfleet.state.PoolState;
import macfleet.state.runner.AgentAccess;
import macfleet.state.runner.PoolJobs;
import macfleet.state.runner.RunnerActivity;
import macfleet.state.runner.RunnerEnd;
import macfleet.state.runner.SlotRecord;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import macfleet.store.Versioned;
import org.jspecify.annotations.Nullable;

/** All that the connectors have stored about a stack, read once for a pass and divided among its pools. */
public record ConnectorReadings(
        Map<String, AgentAccess> access,
        Map<String, SlotRecord> reports,
        Map<String, RunnerEnd> runnerEnds,
        Map<String, ConnectorSnapshot> byPool) {
    /** With no successful poll for this long, the connection counts as failed: an empty list of jobs could be stale. */
    private static final Duration POLL_OVERDUE = Duration.ofMinutes(30);

    /** A brief rate limit can cost this long between two polls that succeed. One that keeps coming back is a failure. */
    private static final Duration BRIEF_LIMIT_IGNORED_FOR = Duration.ofMinutes(4);

    private static final ConnectorReadings NONE = new ConnectorReadings(Map.of(), Map.of(), Map.of(), Map.of());

    /** Makes no call unless the pool {@code only}, or any pool if that is null, has a connector. */
    public static ConnectorReadings read(
            Supplier<ConnectorTable> connectors, StackState stack, @Nullable String only, Instant now) {
        Deployment deployment = requireNonNull(stack.deployment());
        List<PoolSettings> pools = Lists.filter(
                deployment.poolsAndDropped(),
                pool -> pool.connector().isPresent()
                        && (stack.states().containsKey(pool.name())
                                || deployment.pool(pool.name()).isPresent()));
        if (!Lists.anyMatch(pools, pool -> only == null || pool.name().equals(only))) {
            return NONE;
        }
        ConnectorTable table = connectors.get();
        boolean hasAgentApi = table.routes().agentApi() != null;
        Map<String, PollStatus> polls = table.polls.all();
        Map<String, PoolJobs> remembered = table.pools.all();
        Map<String, AgentAccess> access = table.access.all();
        List<JobRow> open = table.jobs.open();
        Map<String, SlotRecord> reports = table.reports.all();
        Map<String, RunnerEnd> runnerEnds = table.lastEnds();

        Map<String, JobRouting.Share> shares = new LinkedHashMap<>();
        for (PoolSettings pool : pools) {
            Versioned<PoolState> state = stack.states().get(pool.name());
            shares.put(
                    pool.name(),
                    new JobRouting.Share(
                            pool,
                            state == null ? PoolState.EMPTY : state.value(),
                            stack.request(pool.name()),
                            remembered
                                    .getOrDefault(pool.name(), PoolJobs.NONE)
                                    .held()
                                    .ids(),
                            now));
        }
        route(deployment, shares, open, access);

        Map<String, ConnectorSnapshot> byPool = new HashMap<>();
        for (PoolSettings pool : pools) {
            ConnectorSettings connector = pool.connector().orElseThrow();
            JobRouting.Share share = requireNonNull(shares.get(pool.name()));
            Map<String, AgentAccess> own = new LinkedHashMap<>(access);
            own.values().removeIf(granted -> !granted.pool().equals(pool.name()) || granted.disowned());
            byPool.put(
                    pool.name(),
                    new ConnectorSnapshot(
                            List.copyOf(share.jobs),
                            List.copyOf(share.otherJobs),
                            List.copyOf(share.unrunnable),
                            own,
                            reports,
                            runnerEnds,
                            hasAgentApi ? AgentScripts.installId(connector.jobs(), pool.agentConfig()) : null,
                            connection(
                                    polls.get(connector.connection()),
                                    pool.name(),
                                    () -> alerting(stack, deployment, connector, now),
                                    now),
                            remembered.getOrDefault(pool.name(), PoolJobs.NONE)));
        }
        return new ConnectorReadings(access, reports, runnerEnds, byPool);
    }

    /** Whether a one-job machine that is not draining has lately reported its job. */
    public boolean runsItsOneJob(String machineId, Instant now) {
        SlotRecord report = reports.getOrDefault(machineId, SlotRecord.NONE);
        AgentAccess granted = access.get(machineId);
        return report.activity() == RunnerActivity.BUSY
                && report.runner() != null
                && report.runner().settings().jobs().oneJob()
                && !report.silent(now)
                && granted != null
                && !granted.draining();
    }

    public ConnectorSnapshot of(String pool) {
        return byPool.getOrDefault(pool, ConnectorSnapshot.NONE);
    }

    /** A pool that has left the config is given no jobs. */
    private static void route(
            Deployment deployment,
            Map<String, JobRouting.Share> shares,
            List<JobRow> open,
            Map<String, AgentAccess> access) {
        Map<String, List<JobRouting.Share>> byConnection = new HashMap<>();
        deployment
                .pools()
                .forEach(pool -> pool.connector()
                        .ifPresent(connector -> byConnection
                                .computeIfAbsent(connector.connection(), name -> new ArrayList<>())
                                .add(requireNonNull(shares.get(pool.name())))));
        byConnection.forEach((connection, pools) -> {
            List<CiJob> jobs = Lists.map(
                    Lists.filter(
                            open,
                            row -> row.connection().equals(connection)
                                    && row.job().status() != CiJob.Status.WAITING),
                    JobRow::job);
            jobs.sort(comparing(CiJob::queuedAt));
            JobRouting.route(
                    pools,
                    jobs,
                    job -> job.machineId()
                            .map(access::get)
                            .map(AgentAccess::pool)
                            .map(shares::get));
        });
    }

    private static @Nullable String failure(PollStatus poll, Instant now) {
        if (poll.failure() != null
                && !(poll.failure().briefLimit()
                        && now.isBefore(poll.succeededAt().plus(BRIEF_LIMIT_IGNORED_FOR)))) {
            return poll.failure().message();
        }
        return now.isBefore(poll.succeededAt().plus(POLL_OVERDUE))
                ? null
                : "The CI system has not been polled since " + Formats.time(poll.succeededAt())
                        + ". Check that the stack's schedule rule is enabled, and read its log group.";
    }

    /** A pool that is disowned, or whose state cannot be read, raises no alert on its connection. */
    private static List<String> alerting(
            StackState stack, Deployment deployment, ConnectorSettings connector, Instant now) {
        List<String> pools = new ArrayList<>();
        for (PoolSettings pool : deployment.pools()) {
            if (pool.connector().isPresent()
                    && pool.connector().get().connection().equals(connector.connection())
                    && stack.request(pool.name()).mode(now) != ManualOverride.Mode.DISOWN
                    && !stack.unreadable().containsKey(pool.name())) {
                pools.add(pool.name());
            }
        }
        return pools;
    }

    private static ConnectorSnapshot.Connection connection(
            @Nullable PollStatus poll, String pool, Supplier<List<String>> alerting, Instant now) {
        if (poll == null) {
            return ConnectorSnapshot.Connection.UNPOLLED;
        }
        String failure = failure(poll, now);
        return new ConnectorSnapshot.Connection(
                poll.succeededAt(),
                failure,
                poll.failure() != null && poll.failure().needsConnect(),
                poll.refusals().get(pool),
                poll.warnings(),
                failure == null && poll.warnings().isEmpty() ? List.of() : alerting.get());
    }
}

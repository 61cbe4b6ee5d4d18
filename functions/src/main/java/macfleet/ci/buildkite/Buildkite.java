package macfleet.ci.buildkite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import macfleet.ci.ApiReply;
import macfleet.ci.CiException;
import macfleet.ci.CiSystem;
import macfleet.ci.ConnectionStore;
import macfleet.ci.Http;
import macfleet.ci.JobToken;
import macfleet.ci.PollResult;
import macfleet.ci.RateLimit;
import macfleet.ci.RunnerArchive;
import macfleet.ci.RunnerCredential;
import macfleet.ci.RunnerId;
import macfleet.ci.RunnerPresence;
import macfleet.ci.RunnerRemoval;
import macfleet.model.CiJob;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** One organization's Buildkite. A runner is an unpacked buildkite-agent, which starts once it has one job's acquisition token. */
public final class Buildkite implements CiSystem<BuildkiteSettings> {
    private final Map<String, String> environment;
    private final ConnectionStore store;
    private final Supplier<Instant> now;
    private final BuildkiteApi api;
    private final Clusters clusters;
    private final AgentTokens tokens;
    private final Pipelines pipelines;
    private final Dispatcher dispatcher;

    /**
     * Until this time no job's branch is confirmed for the cache, so that the rest of the rate limit is left for the
     * poll.
     */
    private volatile Instant nearLimitUntil = Instant.EPOCH;

    /** {@code MACFLEET_BUILDKITE_API} in the environment replaces Buildkite's URLs. {@link AgentRelease} reads it too. */
    public Buildkite(
            String organization,
            Supplier<String> apiToken,
            ConnectionStore store,
            Http http,
            Supplier<Instant> now,
            Map<String, String> environment) {
        this.environment = environment;
        this.store = store;
        this.now = now;
        this.api = new BuildkiteApi(environment, apiToken, http, now);
        this.clusters = new Clusters(api, now);
        this.tokens = new AgentTokens(api, organization, now);
        this.pipelines = new Pipelines(api, organization, now);
        this.dispatcher = new Dispatcher(api, pipelines, store, now);
    }

    @Override
    public PollResult poll(List<BuildkiteSettings> pools, List<CiJob> open, Instant lastPoll, @Nullable String cursor) {
        PollCursor last = PollCursor.read(cursor)
                .orElseGet(() -> new PollCursor(Map.of(), Map.of(), null, lastPoll, lastPoll, Map.of()));
        return new Poll(
                        api,
                        clusters,
                        tokens,
                        pipelines,
                        now,
                        pools,
                        new JobChanges(open, store, lastPoll, now.get()),
                        last)
                .run();
    }

    @Override
    public String runnersUrl(BuildkiteSettings pool) {
        return api.agentBase();
    }

    @Override
    public void checkPool(BuildkiteSettings pool) {
        clusters.queue(pool);
    }

    /**
     * The Stacks API allows each stack 10 calls a second to list jobs, 10 to reserve them and 10 to get tokens. Two of
     * each are left for the poll, and for a refused reservation.
     */
    @Override
    public Optional<RateLimit> assignJobLimit(BuildkiteSettings pool) {
        return Optional.of(new RateLimit(pool.connection() + "/" + PollCursor.key(pool), 8, Duration.ofSeconds(1)));
    }

    @Override
    public RunnerArchive runnerArchive(BuildkiteSettings pool, String platform) {
        return AgentRelease.of(platform, environment);
    }

    @Override
    public RunnerCredential createRunner(BuildkiteSettings pool, String name) {
        return new RunnerCredential(
                new RunnerId(name, ""),
                "buildkite",
                "",
                Map.of("api", api.agentBase(), "queue", pool.queue(), "tags", pool.agentTags()));
    }

    @Override
    public boolean assignsJobs() {
        return true;
    }

    @Override
    public Optional<JobToken> assignJob(BuildkiteSettings pool, RunnerId runner) {
        return dispatcher.assign(pool, runner);
    }

    /** Buildkite has no record of a runner that has no job, so a runner counts as online until its job has ended. */
    @Override
    public RunnerPresence presence(BuildkiteSettings pool, RunnerId runner) {
        return hasEnded(pool, runner) ? RunnerPresence.GONE : RunnerPresence.ONLINE;
    }

    /** There is nothing to remove, since a runner gets a job only from {@link #assignJob}. */
    @Override
    public RunnerRemoval removeRunner(BuildkiteSettings pool, RunnerId runner) {
        if (runner.job() == null) {
            // A runner with an id is from version 0.1.0. Its agent listens until the machine sends it SIGTERM.
            return runner.id().isEmpty() ? RunnerRemoval.UNUSED : RunnerRemoval.GONE;
        }
        return switch (dispatcher.outcome(pool, runner)) {
            case NOT_ACQUIRED -> RunnerRemoval.UNUSED;
            case ACTIVE -> RunnerRemoval.BUSY;
            case OVER, UNKNOWN -> RunnerRemoval.GONE;
        };
    }

    @Override
    public boolean hasEnded(BuildkiteSettings pool, RunnerId runner) {
        return runner.job() != null && dispatcher.outcome(pool, runner) == Dispatcher.Outcome.OVER;
    }

    /** An agent chooses its own name, so the job must also have been reserved for that runner. */
    @Override
    public Optional<CiJob> onDefaultBranch(BuildkiteSettings pool, CiJob job) {
        if (store.claims(BuildJobs.uuid(job)).stream()
                .noneMatch(claim -> claim.runner().equals(job.runnerName()))) {
            return Optional.empty();
        }
        if (now.get().isBefore(nearLimitUntil)) {
            throw new CiException("Buildkite's rate limit is nearly used up.", nearLimitUntil);
        }
        ApiReply reply = api.read(
                "/organizations/" + pool.organization() + "/pipelines/" + URLEncoder.encode(job.project(), UTF_8)
                        + "/builds/" + URLEncoder.encode(StringUtils.substringBefore(job.id(), ":"), UTF_8));
        Stream.of("ratelimit", "ratelimit-user")
                .forEach(limit -> reply.nearLimit(limit, 0.5)
                        .ifPresent(seconds -> nearLimitUntil = now.get().plusSeconds(seconds)));
        JsonNode build = reply.json();
        return BuildJobs.all(build, now.get()).stream()
                .filter(read -> read.id().equals(job.id()) && BuildJobs.ofDefaultBranch(build))
                .findFirst();
    }

    @Override
    public List<String> problems(BuildkiteSettings pool, String webhookUrl) {
        List<String> problems = new ArrayList<>();
        try {
            AccessToken token = AccessToken.of(api.read("/access-token").json());
            AccessToken.expiryWarning(token.expiresAt(), now.get()).ifPresent(problems::add);
            if (!token.missingScopes().isEmpty()) {
                problems.add("The API access token lacks " + String.join(", ", token.missingScopes())
                        + ". Add to its scopes in Buildkite's personal settings.");
                return problems;
            }
            clusters.forget();
            ClusterQueue queue = clusters.queue(pool);
            if (queue.hosted()) {
                problems.add("Queue " + queue.key()
                        + " is for Buildkite's hosted agents. Give the pool a self-hosted queue.");
            }
            if (queue.paused()) {
                problems.add("Queue " + queue.key() + " is paused. Resume it in the cluster's settings.");
            }
        } catch (CiException e) {
            problems.add(String.valueOf(e.getMessage()));
        }
        return problems;
    }
}

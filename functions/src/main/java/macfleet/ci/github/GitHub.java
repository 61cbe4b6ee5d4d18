package macfleet.ci.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static macfleet.ci.JsonFields.required;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import macfleet.ci.ApiReply;
import macfleet.ci.CiSystem;
import macfleet.ci.Http;
import macfleet.ci.PollResult;
import macfleet.ci.RateLimit;
import macfleet.ci.RunnerArchive;
import macfleet.ci.RunnerCredential;
import macfleet.ci.RunnerId;
import macfleet.ci.RunnerPresence;
import macfleet.ci.RunnerRemoval;
import macfleet.model.CiJob;
import org.jspecify.annotations.Nullable;

/** One owner's GitHub Actions. Jobs arrive by webhook, and a poll only makes up for events that did not. */
public final class GitHub implements CiSystem<GitHubSettings> {
    /** GitHub allows 900 points a minute for each endpoint, and a POST or a DELETE is 5. */
    private static final int WRITES_A_MINUTE = 180;

    /** Left for the removals that are not paced: those of the scheduled pass, of Spot warnings, and before a slot's next runner. */
    private static final int UNPACED_REMOVALS = 20;

    /** A call reaches GitHub a few seconds after macfleet counted it, if a new process must first get a token. */
    private static final Duration PACED_MINUTE = Duration.ofSeconds(63);

    /** This share of the installation's hourly limit is kept for removing runners, and for polls. */
    private static final double RESERVED_SHARE = 0.5;

    private final Supplier<Instant> now;
    private volatile Instant nearLimitUntil = Instant.EPOCH;

    private final GitHubPoll poll;

    /** The trigger uses only this and the poll, whose tokens can change nothing. */
    private final GitHubChecks checks;

    /** These three share the runner function's token, which can read no job. */
    private final RunnerCalls calls;

    private final RunnerGroups groups;
    private final RunnerDownloads downloads;

    private final DefaultBranchRuns runs;

    public GitHub(String url, Supplier<GitHubApp> app, Http http, Supplier<Instant> now) {
        GitHubApi api = new GitHubApi(url, http, now);
        GitHubApi githubCom = new GitHubApi(GitHubSettings.GITHUB_COM, http, now);
        Installation installation = new Installation(api, app, now);
        Deliveries deliveries = new Deliveries(api, app, now);
        RunnerCalls reads = installation.forRunners(TokenScope::readRunners);
        this.now = now;
        this.poll = new GitHubPoll(deliveries, installation, new GitHubCursor.Codec(), now);
        this.checks = new GitHubChecks(
                api,
                app,
                installation,
                new RunnerGroups(reads, now),
                new RunnerDownloads(reads, githubCom, now),
                deliveries);
        this.calls = installation.forRunners(TokenScope::manageRunners);
        this.runs = new DefaultBranchRuns(installation, now);
        this.groups = new RunnerGroups(calls, now);
        this.downloads = new RunnerDownloads(calls, githubCom, now);
    }

    @Override
    public PollResult poll(List<GitHubSettings> pools, List<CiJob> open, Instant lastPoll, @Nullable String cursor) {
        return poll.poll(pools, open, lastPoll, cursor);
    }

    @Override
    public String runnersUrl(GitHubSettings pool) {
        return GitHubApi.base(pool.url());
    }

    @Override
    public void checkPool(GitHubSettings pool) {
        checks.groups().cachedId(pool);
        checks.downloads().find(pool, pool.platform());
    }

    @Override
    public RunnerArchive runnerArchive(GitHubSettings pool, String platform) {
        return downloads.find(pool, platform);
    }

    @Override
    public RunnerCredential createRunner(GitHubSettings pool, String name) {
        long group = groups.cachedId(pool);

        Supplier<ApiReply> generate = () -> calls.call(
                pool,
                "POST",
                runners(pool) + "/generate-jitconfig",
                Map.of("name", name, "runner_group_id", group, "labels", pool.runnerLabels()));
        ApiReply reply = generate.get();
        if (reply.status() == 409 && removeUnused(pool, name)) {
            reply = generate.get();
        }
        if (reply.status() == 404) {
            groups.forgetIds();
        }
        JsonNode created = reply.json();
        return new RunnerCredential(
                new RunnerId(name, required(created.path("runner"), "id")),
                "github",
                required(created, "encoded_jit_config"),
                Map.of());
    }

    @Override
    public Optional<RateLimit> createRunnerLimit(GitHubSettings pool) {
        return limit(pool, pool.connection(), WRITES_A_MINUTE);
    }

    @Override
    public Optional<RateLimit> removeRunnerLimit(GitHubSettings pool) {
        return limit(pool, pool.connection() + "/removals", WRITES_A_MINUTE - UNPACED_REMOVALS);
    }

    /** GitHub Enterprise Server has no limits by default. */
    private static Optional<RateLimit> limit(GitHubSettings pool, String name, int callsAMinute) {
        return GitHubApi.hostedByGitHub(pool.url())
                ? Optional.of(new RateLimit(name, callsAMinute, PACED_MINUTE))
                : Optional.empty();
    }

    @Override
    public boolean nearRateLimit() {
        return now.get().isBefore(nearLimitUntil);
    }

    @Override
    public RunnerPresence presence(GitHubSettings pool, RunnerId runner) {
        ApiReply reply = calls.get(pool, runners(pool) + "/" + runner.id());
        reply.nearLimit("x-ratelimit", RESERVED_SHARE)
                .ifPresent(reset -> nearLimitUntil = Instant.ofEpochSecond(reset));
        if (reply.status() == 404) {
            return RunnerPresence.GONE;
        }
        return reply.json().path("status").asText().equals("online") ? RunnerPresence.ONLINE : RunnerPresence.OFFLINE;
    }

    @Override
    public RunnerRemoval removeRunner(GitHubSettings pool, RunnerId runner) {
        ApiReply reply = calls.call(pool, "DELETE", runners(pool) + "/" + runner.id(), null);
        if (!reply.ok() && reply.status() != 404 && reply.status() != 422) {
            throw reply.failure();
        }
        // GitHub deletes a just-in-time runner once its job ends, so a runner that could still be deleted has had no
        // job.
        return reply.ok() ? RunnerRemoval.UNUSED : reply.status() == 404 ? RunnerRemoval.GONE : RunnerRemoval.BUSY;
    }

    /**
     * Looks the runner up by name. A 404 for its id would prove nothing, since GitHub also answers 404 to an App that
     * has lost its access.
     */
    @Override
    public boolean hasEnded(GitHubSettings pool, RunnerId runner) {
        return named(pool, runner.name()).findAny().isEmpty();
    }

    @Override
    public Optional<CiJob> onDefaultBranch(GitHubSettings pool, CiJob job) {
        return runs.find(pool, job);
    }

    @Override
    public List<String> problems(GitHubSettings pool, String webhookUrl) {
        return checks.problems(pool, webhookUrl);
    }

    /**
     * Removes an offline runner of this name. Such a runner is left if the response to an earlier request to create it
     * was lost.
     */
    private boolean removeUnused(GitHubSettings pool, String name) {
        return named(pool, name)
                .filter(runner -> runner.path("status").asText().equals("offline"))
                .anyMatch(runner ->
                        removeRunner(pool, new RunnerId(name, required(runner, "id"))) != RunnerRemoval.BUSY);
    }

    private Stream<JsonNode> named(GitHubSettings pool, String name) {
        return calls.get(pool, runners(pool) + "?name=" + URLEncoder.encode(name, UTF_8)).items("runners").stream()
                .filter(runner -> runner.path("name").asText().equals(name));
    }

    private static String runners(GitHubSettings pool) {
        return Installation.scope(pool) + "/actions/runners";
    }
}

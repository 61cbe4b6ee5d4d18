package macfleet.ci.buildkite;

import static macfleet.ci.ScriptedHttp.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import macfleet.ci.CiException;
import macfleet.ci.ConnectionStore;
import macfleet.ci.JobToken;
import macfleet.ci.PollResult;
import macfleet.ci.RunnerArchive;
import macfleet.ci.RunnerId;
import macfleet.ci.RunnerRemoval;
import macfleet.ci.ScriptedHttp;
import macfleet.config.JobSettings;
import macfleet.model.CiJob;
import macfleet.model.CiJob.Status;
import macfleet.model.CiWarning;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BuildkiteConnectionTest {
    private static final String ORG = "/v2/organizations/org";
    private static final String ACTIVE = "GET " + ORG + "/builds";
    private static final String FINISHED = ACTIVE + "?per_page=100&include_retried_jobs=true&finished_from";
    private static final String TOKENS = ORG + "/clusters/c1/tokens";
    private static final String SCHEDULED = "GET /v3/stacks/macfleet-mac-q1/scheduled-jobs";
    private static final String STATES = "POST /v3/stacks/macfleet-mac-q1/jobs/get-states";
    private static final String QUEUES = "GET " + ORG + "/clusters/c1/queues";
    private static final String PIPELINE = "GET " + ORG + "/pipelines/app/builds";
    private static final String RESERVE = "PUT /v3/stacks/macfleet-mac-q1/scheduled-jobs/batch-reserve";
    private static final String ISSUE = "POST /v3/stacks/macfleet-mac-q1/job-acquisition-tokens";
    private static final BuildkiteSettings POOL = pool("default", "mac");
    private static final RunnerId RUNNER = new RunnerId("mac-1", "");

    private final ScriptedHttp http = new ScriptedHttp();
    private Instant now = Instant.parse("2027-01-01T12:00:00Z");
    private String apiToken = "api-token\n";
    private PollResult last = new PollResult(List.of(), null, List.of());
    private final Map<String, List<ConnectionStore.Claim>> claims = new HashMap<>();
    private final ConnectionStore store = new ConnectionStore() {
        @Override
        public Optional<String> cursor() {
            return Optional.ofNullable(last.cursor());
        }

        @Override
        public List<Claim> claims(String job) {
            return List.copyOf(claims.getOrDefault(job, List.of()));
        }

        @Override
        public boolean addClaim(String job, List<Claim> known, Claim claim) {
            return claims(job).equals(known)
                    && claims.computeIfAbsent(job, key -> new ArrayList<>()).add(claim);
        }
    };
    private final Buildkite buildkite = newProcess();

    private Buildkite newProcess() {
        return new Buildkite(
                "org",
                () -> apiToken,
                store,
                http,
                () -> now,
                Map.of("MACFLEET_BUILDKITE_API", "https://api.example.com"));
    }

    private static BuildkiteSettings pool(String cluster, String queue) {
        return new BuildkiteSettings(
                "org", cluster, queue, Map.of(), false, new JobSettings(Duration.ofHours(6), false, false, null, null));
    }

    @BeforeEach
    void organization() {
        http.on("GET " + ORG + "/clusters", "[{'id':'c1','name':'Default','default_queue_id':'q1'}]");
        http.on(QUEUES, "[{'id':'q1','key':'mac'},{'id':'q2','key':'linux'}]");
        http.on(ACTIVE, "[]");
        http.on(FINISHED, "[]");
        http.on("GET /v2/access-token", "{'expires_at':null}");
        http.on("GET " + TOKENS, "[]");
        http.on(SCHEDULED, page(false));
        http.on("POST " + ORG + "/clusters/c1/tokens", "{'id':'t1','token':'agent-token'}");
        http.on(PIPELINE, "[" + build(1) + "]");
        http.on(RESERVE, "{'reserved':['j']}");
        http.on(ISSUE, "{'job_acquisition_tokens':[{'job_uuid':'j','job_acquisition_token':'bkjat_j'}]}");
    }

    private static String build(int number, String... jobs) {
        return "{'number':" + number + ",'pipeline':{'slug':'app','visibility':'private','cluster_id':'c1'},'jobs':"
                + List.of(jobs) + "}";
    }

    private static String job(String id, String state, String more) {
        return "{'id':'%s','type':'script','name':'test','state':'%s','runnable_at':'2027-01-01T11:50:00.000Z'%s}"
                .formatted(id, state, more);
    }

    private static String listed(String id, String... rules) {
        return ("{'id':'%s','scheduled_at':'2027-01-01T09:00:00.000Z','agent_query_rules':%s,"
                        + "'pipeline':{'slug':'app'},'build':{'number':1},'step':{'key':'unit'}}")
                .formatted(id, Stream.of(rules).map(rule -> "'" + rule + "'").toList());
    }

    private static String page(boolean more, String... jobs) {
        return "{'jobs':" + List.of(jobs) + ",'page_info':{'has_next_page':" + more + ",'end_cursor':'YQ=='}}";
    }

    private List<CiJob> poll(List<CiJob> open, BuildkiteSettings... otherPools) {
        List<BuildkiteSettings> pools =
                Stream.concat(Stream.of(otherPools), Stream.of(POOL)).toList();
        last = buildkite.poll(pools, open, now.minusSeconds(60), last.cursor());
        return last.jobs();
    }

    private List<CiJob> queued(String... ids) {
        http.on(SCHEDULED, page(false, Stream.of(ids).map(id -> listed(id)).toArray(String[]::new)));
        List<CiJob> jobs = poll(List.of());
        http.on(SCHEDULED, page(false));
        return jobs;
    }

    @Test
    void queuedJobsComeFromTheStacksApiAndTheirDetailsFromTheBuilds() {
        http.on(
                SCHEDULED,
                reply(404, "{}"),
                reply(200, page(false, listed("seen"), listed("hidden", "queue=mac", "xcode=26"))));
        http.on("POST /v3/stacks/register", reply(201, "{}"));
        http.on(STATES, "{'states':{'byDefault':'running'}}");
        http.on(
                ACTIVE,
                "["
                        + build(
                                1,
                                job("seen", "scheduled", ",'cluster_queue_id':'q1'"),
                                job(
                                        "byDefault",
                                        "running",
                                        ",'started_at':'2027-01-01T11:51:00Z','agent':{'name':'mac-1'}"),
                                job("otherQueue", "running", ",'agent_query_rules':['queue=linux']"),
                                job("otherCluster", "running", ",'cluster_id':'c2','agent_query_rules':['queue=mac']"),
                                job("later", "waiting", ""),
                                job("skipped", "broken", ""),
                                "{'type':'waiter'}")
                        + "]");

        List<CiJob> jobs = poll(List.of());

        assertThat(jobs)
                .extracting(job -> "%s %s %s %s %s %s"
                        .formatted(
                                job.id(), job.name(), job.status(), job.queuedAt(), POOL.canRun(job), job.runnerName()))
                .containsExactly(
                        "1:seen test QUEUED 2027-01-01T11:50:00Z true null",
                        "1:hidden unit QUEUED 2027-01-01T11:59:00Z false null",
                        "1:byDefault test RUNNING 2027-01-01T11:50:00Z true mac-1");
        assertThat(jobs).allMatch(pool("c1", "mac")::selfHosted);
        assertThat(http.sent("POST /v3/stacks/register")).singleElement().satisfies(request -> {
            assertThat(request.headers()).containsEntry("Authorization", "Token agent-token");
            assertThat(request.body()).contains("\"type\":\"custom\"", "\"queue_key\":\"mac\"");
        });
        now = now.plusSeconds(60);
        assertThat(poll(jobs)).isEmpty();
    }

    @Test
    void jobsThatTheLastReleaseStoredGoOnUnderTheirIds() {
        List<String> labels = List.of("cluster=c1", "cluster=default", "queue=mac");
        List<CiJob> stored = Stream.of("1:waits", "1:starts")
                .map(id -> new CiJob(id, "test", "app", false, labels, Status.QUEUED, now, null, null, null, null))
                .toList();
        http.on(SCHEDULED, page(false, listed("waits")));
        http.on(STATES, "{'states':{'starts':'running'}}");

        assertThat(poll(stored))
                .extracting(job -> job.id() + " " + job.name() + " " + job.status())
                .containsExactly("1:starts test RUNNING");
    }

    @ParameterizedTest
    @ValueSource(strings = {"dispatch_paused", "paused"})
    void aPausedQueuesJobsWait(String field) {
        List<CiJob> open = queued("j");
        http.on(SCHEDULED, "{'jobs':[" + listed("j") + "],'cluster_queue':{'" + field + "':true}}");
        http.on(ACTIVE, "[" + build(1, job("j", "scheduled", "")) + "]");

        assertThat(poll(open)).extracting(CiJob::status).containsExactly(Status.WAITING);
        assertThat(last.warnings()).extracting(CiWarning::kind).contains(CiWarning.Kind.QUEUE_PAUSED);
    }

    @Test
    void jobsThatLeftTheQueueFollowTheirStatesAndGetTheirRealTimesWhereKnown() {
        List<CiJob> open = queued("shown", "hidden", "canceled", "unknown", "assigned", "reserved", "stale");
        String times = ",'started_at':'2027-01-01T11:59:10Z','finished_at':'2027-01-01T11:59:50Z'";
        http.on(
                STATES,
                "{'states':{'shown':'finished','hidden':'finished','canceled':'canceled','assigned':'assigned',"
                        + "'reserved':'reserved','stale':'running'}}");
        http.on(ACTIVE, "[" + build(1, job("stale", "scheduled", "")) + "]");
        http.on(FINISHED, "[" + build(1, job("shown", "failed", times), job("short", "passed", times)) + "]");

        assertThat(poll(open))
                .extracting(job -> job.id() + " " + job.status() + " " + job.conclusion() + " " + job.finishedAt())
                .containsExactlyInAnyOrder(
                        "1:shown COMPLETED failed 2027-01-01T11:59:50Z",
                        "1:short COMPLETED passed 2027-01-01T11:59:50Z",
                        "1:hidden COMPLETED null " + now,
                        "1:canceled COMPLETED canceled " + now,
                        "1:unknown COMPLETED null " + now,
                        "1:reserved WAITING null null",
                        "1:stale RUNNING null null");
    }

    @Test
    void anAnswerWithoutStatesEndsNoJob() {
        List<CiJob> open = queued("j");
        http.on(STATES, "{}");

        assertThatThrownBy(() -> poll(open)).isInstanceOf(CiException.class);
    }

    @Test
    void endlessListsCostABoundedNumberOfCalls() {
        http.on(SCHEDULED, page(true, listed("j")));
        Map<String, String> next =
                Map.of("link", "<https://api.example.com/builds?page=2&state[]=running>; rel=\"next\"");
        http.on(ACTIVE, reply(200, "[]", next));
        http.on(FINISHED, reply(200, "[]", next));

        assertThat(poll(List.of())).hasSize(1);

        assertThat(http.sent(SCHEDULED)).hasSize(5);
        assertThat(http.sent(SCHEDULED + "?queue_key=mac&limit=1000&after=YQ=="))
                .hasSize(4);
        assertThat(http.sent(ACTIVE)).hasSize(13);
    }

    @Test
    void aMissingQueueHoldsUpNoOtherPool() {
        http.on(SCHEDULED, page(false, listed("j")));

        assertThat(poll(List.of(), pool("default", "nope"))).hasSize(1);

        assertThat(last.warnings()).singleElement().asString().contains("has no queue nope");
        assertThatThrownBy(() -> buildkite.poll(List.of(pool("default", "nope")), List.of(), now, null))
                .hasMessageContaining("[mac, linux]");
    }

    @Test
    void theCursorKeepsTheAgentTokenWhereOnlyTheApiTokenOpensIt() {
        poll(List.of());
        poll(List.of());
        assertThat(last.cursor()).doesNotContain("agent-token", "api-token");
        assertThat(http.sent("POST " + TOKENS)).hasSize(1);

        apiToken = "another";
        poll(List.of());
        assertThat(http.sent("POST " + TOKENS)).hasSize(2);

        now = now.plus(Duration.ofDays(16));
        poll(List.of());
        assertThat(http.sent("POST " + TOKENS)).as("renewed before it expires").hasSize(3);
    }

    @Test
    void revokesOnlyItsOwnTokensThatHaveExpiredOrAreTooMany() {
        String token = "{'id':'%s','description':'%s','expires_at':'%s'}";
        Stream<String> forPolls = IntStream.rangeClosed(1, 11)
                .mapToObj(day ->
                        token.formatted("poll" + day, "macfleet, to read the queues", now.plus(Duration.ofDays(day))));
        Stream<String> others = Stream.of(
                token.formatted("expired", "macfleet, queue mac", now.minusSeconds(1)),
                token.formatted("inUse", "macfleet, queue mac", now.plusSeconds(60)),
                token.formatted("usersOwn", "macfleet", now.minusSeconds(1)),
                "{'id':'endless','description':'macfleet, queue mac','expires_at':null}");
        http.on(
                "GET " + TOKENS,
                reply(200, Stream.concat(forPolls, others).toList().toString()),
                reply(200, "[]"));
        http.on("DELETE", reply(204, ""), reply(404, "{}"));

        poll(List.of());

        assertThat(http.sent("DELETE"))
                .extracting(request -> request.uri().getPath())
                .containsExactly(TOKENS + "/poll1", TOKENS + "/expired");
    }

    @ParameterizedTest
    @CsvSource({"osx-arm64,darwin-arm64", "osx-x64,darwin-amd64", "linux-arm64,linux-arm64", "linux-x64,linux-amd64"})
    void aRunnerHasNoTokenAndAChecksumThatWasNotDownloaded(String platform, String archive) {
        RunnerArchive download = buildkite.runnerArchive(POOL, platform);

        assertThat(buildkite.createRunner(POOL, "mac-1").secret()).isEmpty();
        assertThat(download.url()).endsWith("/buildkite-agent-" + archive + "-" + AgentRelease.VERSION + ".tar.gz");
        assertThat(download.sha256()).matches("[0-9a-f]{64}");
        assertThat(http.requests).isEmpty();
    }

    /** Gives {@code RUNNER} the job j, which Buildkite goes on listing and reserving. */
    private RunnerId assigned() {
        http.on(SCHEDULED, page(false, listed("j")));
        poll(List.of());
        assertThat(buildkite.assignJob(POOL, RUNNER)).contains(new JobToken("j", "bkjat_j"));
        return new RunnerId(RUNNER.name(), "", "j");
    }

    @Test
    void onlyOneOfTwoRunnersGetsAJobThatBuildkiteWouldReserveForBoth() {
        assigned();

        assertThat(newProcess().assignJob(POOL, new RunnerId("mac-2", ""))).isEmpty();
        assertThat(http.sent(ISSUE)).hasSize(1);
    }

    @Test
    void aJobThatIsReservedForOneOfItsRunnersIsStillDemand() {
        List<CiJob> open = queued("j", "anotherStacks");
        assigned();
        http.on(SCHEDULED, page(false));
        http.on(STATES, "{'states':{'j':'reserved','anotherStacks':'reserved'}}");

        assertThat(poll(open))
                .extracting(job -> job.id() + " " + job.status())
                .containsExactly("1:anotherStacks WAITING");
    }

    @ParameterizedTest
    @CsvSource({
        "reserved,  10,  BUSY",
        "scheduled, 10,  BUSY",
        "scheduled, 70,  UNUSED",
        "running,   900, BUSY",
        "finished,  10,  GONE"
    })
    void aRunnerIsFreeOnlyOnceItsJobIsOverOrItsTokenIsDead(String state, int seconds, RunnerRemoval removal) {
        RunnerId runner = assigned();
        now = now.plusSeconds(seconds);
        http.on(STATES, "{'states':{'j':'" + state + "'}}");

        assertThat(buildkite.removeRunner(POOL, runner)).isEqualTo(removal);
        assertThat(buildkite.hasEnded(POOL, runner)).isEqualTo(state.equals("finished"));
    }

    @Test
    void aRunnerWhoseJobWentToAnotherIsFreeAndGetsNoTokenForIt() {
        RunnerId first = assigned();
        now = now.plusSeconds(70);
        assertThat(buildkite.assignJob(POOL, new RunnerId("mac-2", ""))).isPresent();
        http.on(STATES, "{'states':{'j':'running'}}");

        assertThat(buildkite.assignJob(POOL, first)).isEmpty();
        assertThat(buildkite.removeRunner(POOL, first)).isEqualTo(RunnerRemoval.UNUSED);
        assertThat(buildkite.removeRunner(POOL, new RunnerId("mac-2", "", "j"))).isEqualTo(RunnerRemoval.BUSY);
    }

    @Test
    void aRunnerThatMeetsTheStacksApisRateLimitGetsTheJobWhenItAsksAgain() {
        http.on(SCHEDULED, page(false, listed("j")));
        poll(List.of());
        http.on(RESERVE, reply(429, "{}", Map.of("ratelimit-reset", "1")), reply(200, "{'reserved':['j']}"));
        assertThat(buildkite.assignJob(POOL, RUNNER)).isEmpty();

        now = now.plusSeconds(10);
        assertThat(buildkite.assignJob(POOL, RUNNER)).isPresent();
    }

    @Test
    void aPipelineWhoseVisibilityIsNotShownGetsNoToken() {
        http.on(PIPELINE, "[{'pipeline':{'slug':'app'}}]");
        http.on(SCHEDULED, page(false, listed("j")));

        assertThat(poll(List.of())).extracting(CiJob::status).containsExactly(Status.WAITING);
        assertThat(buildkite.assignJob(POOL, RUNNER)).isEmpty();
    }

    @Test
    void aRateLimitOfTheRestApiIsAWarningAndIsWaitedOut() {
        http.on(SCHEDULED, page(false, listed("j")));
        http.on(
                ACTIVE,
                reply(429, "{}", Map.of("ratelimit-reset", "10", "ratelimit-user-reset", "42")),
                reply(200, "[]"));
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThat(poll(List.of())).hasSize(1);
            assertThat(last.warnings())
                    .extracting(CiWarning::kind)
                    .containsExactly(CiWarning.Kind.SOME_JOBS_UNREADABLE);
        }
        assertThat(http.sent(ACTIVE)).hasSize(1);

        now = now.plusSeconds(42);
        poll(List.of());
        assertThat(last.warnings()).isEmpty();
    }

    @Test
    void namesEachProblem() {
        http.on(
                "GET /v2/access-token",
                reply(401, "{}"),
                reply(200, "{'scopes':['read_builds','read_clusters']}"),
                reply(
                        200,
                        "{'expires_at':'2027-01-08 06:07:42 UTC','scopes':['" + String.join("','", AccessToken.SCOPES)
                                + "']}"),
                reply(
                        200,
                        "{'expires_at':'2027-06-08 06:07:42 UTC','scopes':['" + String.join("','", AccessToken.SCOPES)
                                + "']}"));
        assertThat(buildkite.problems(POOL, "")).singleElement().asString().contains("has expired", "revoked");
        assertThat(buildkite.problems(POOL, "")).singleElement().asString().contains("lacks write_clusters");
        assertThat(buildkite.problems(POOL, "")).singleElement().asString().contains("expires at 2027-01-08 06:07");
        assertThat(buildkite.problems(POOL, "")).isEmpty();
        assertThat(buildkite.problems(pool("nope", "mac"), ""))
                .singleElement()
                .asString()
                .contains("[Default]");
        http.on(QUEUES, "[{'id':'q1','key':'mac','dispatch_paused':true,'hosted':true}]");
        assertThat(String.join("\n", buildkite.problems(POOL, ""))).contains("hosted agents", "is paused");
    }
}

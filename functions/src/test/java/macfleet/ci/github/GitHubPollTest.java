package macfleet.ci.github;

import static macfleet.ci.ScriptedHttp.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import macfleet.ci.CiException;
import macfleet.ci.PollResult;
import macfleet.ci.RunnerPresence;
import macfleet.model.CiJob;
import macfleet.model.CiJob.Status;
import macfleet.model.CiWarning;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitHubPollTest extends GitHubFixture {
    private static final String JOBS = "GET /repos/org/app/actions/jobs/";
    private static final String PAYLOADS = DELIVERIES + "/";
    private static final String RUNS = "GET /repos/org/app/actions/runs";

    /** Newest first. */
    private final List<String> log = new ArrayList<>();

    private final List<String> payloads = new ArrayList<>();
    private PollResult last = new PollResult(List.of(), null, List.of());

    GitHubPollTest() {
        http.answer(DELIVERIES, request -> {
            String query = request.uri().getQuery();
            int from =
                    query.contains("cursor=") ? log.size() - Integer.parseInt(query.replaceFirst(".*cursor=", "")) : 0;
            int to = Math.min(log.size(), from + 100);
            return reply(
                    200,
                    log.subList(from, to).toString(),
                    to == log.size() ? Map.of() : next("cursor=" + (log.size() - to)));
        });
        http.answer(
                PAYLOADS,
                request -> reply(
                        200,
                        payloads.get(Integer.parseInt(request.uri().getPath().replaceAll("\\D", "")))));
    }

    private static Map<String, String> next(String query) {
        return Map.of("link", "<https://api.github.com/list?" + query + ">; rel=\"next\"");
    }

    /** A minute later, and in a new process, so that only the cursor carries over. */
    private List<CiJob> poll(List<CiJob> open) {
        now = now.plusSeconds(60);
        last = connect().poll(List.of(POOL), open, now.minusSeconds(60), last.cursor());
        return last.jobs();
    }

    private List<CiJob> poll(int minutes, List<CiJob> open) {
        return IntStream.range(0, minutes)
                .boxed()
                .flatMap(minute -> poll(open).stream())
                .toList();
    }

    private List<CiWarning.Kind> warnings() {
        return last.warnings().stream().map(CiWarning::kind).toList();
    }

    private void deliver(int job, String action, int code) {
        log.add(
                0,
                "{'id':%d,'event':'workflow_job','action':'%s','status_code':%d,'delivered_at':'%s'}"
                        .formatted(log.size(), action, code, now));
        payloads.add("{'request':{'payload':{'repository':{'full_name':'org/app','private':true},'workflow_job':"
                + json(job, action, now) + "}}}");
    }

    /** The repositories have no runs, but for org/app: its run 5 is in progress, with these jobs. */
    private void repositories(List<String> names, String... jobs) {
        http.on(
                REPOSITORIES,
                "{'repositories':"
                        + names.stream()
                                .map(name -> "{'name':'%s','full_name':'org/%1$s','private':true}".formatted(name))
                                .toList()
                        + "}");
        http.on("GET /repos/org/", "{'workflow_runs':[]}");
        http.answer(
                RUNS + "?",
                request -> reply(
                        200,
                        request.uri().getQuery().endsWith("in_progress")
                                ? "{'workflow_runs':[{'id':5}]}"
                                : "{'workflow_runs':[]}"));
        http.on(RUNS + "/5/jobs", "{'jobs':" + List.of(jobs) + "}");
    }

    @Test
    void readsEachFailedDeliveryOnceAndInOrder() {
        deliver(1, "queued", 0);
        deliver(2, "queued", 202);
        deliver(3, "in_progress", 503);
        deliver(3, "queued", 503);
        deliver(4, "queued", 503);
        deliver(4, "completed", 503);

        assertThat(poll(10, List.of()))
                .extracting(job -> job.id() + " " + job.status())
                .containsExactly("1 QUEUED", "3 RUNNING", "4 COMPLETED");
        assertThat(http.sent(PAYLOADS)).hasSize(5);
    }

    @Test
    void warnsWithTheStatusCodeFromThreeFailuresInARowUntilOneSucceeds() {
        deliver(1, "queued", 401);
        deliver(1, "in_progress", 401);
        poll(List.of());
        assertThat(warnings()).isEmpty();

        deliver(1, "completed", 401);
        poll(30, List.of());
        assertThat(warnings()).containsExactly(CiWarning.Kind.WEBHOOKS_FAILING);
        assertThat(last.warnings().get(0).text()).contains("401", "macfleet connect github");

        deliver(2, "queued", 202);
        poll(List.of());
        assertThat(warnings()).isEmpty();
    }

    @Test
    void worksThroughABurstOverSeveralPolls() {
        IntStream.range(0, 500).forEach(id -> deliver(id, "queued", 429));
        http.on(JOBS, reply(502, ""));
        List<CiJob> found = new ArrayList<>();
        for (int minute = 0; minute < 10; minute++) {
            http.requests.clear();
            found.addAll(poll(List.of()));
            assertThat(http.sent(DELIVERIES)).hasSizeLessThanOrEqualTo(Deliveries.CALLS);
        }
        assertThat(found).extracting(CiJob::id).hasSize(500).doesNotHaveDuplicates();
    }

    @Test
    void keepsUpWithFiftyThousandJobsADayWhenEveryDeliveryFails() {
        for (int minute = 0; minute < 30; minute++) {
            for (int id = minute * 35; id < (minute + 1) * 35; id++) {
                deliver(id, "queued", 502);
                deliver(id + 10_000, "in_progress", 502);
                deliver(id + 20_000, "completed", 502);
            }
            http.on(JOBS, reply(404, "{}"));
            assertThat(poll(List.of()))
                    .filteredOn(job -> job.status() == Status.QUEUED)
                    .hasSize(35);
        }
        assertThat(http.sent(DELIVERIES)).hasSizeLessThanOrEqualTo(5000 / 2);
    }

    @Test
    void aFirstPollScansEveryRepositoryOverSeveralPolls() {
        List<String> names = new ArrayList<>(
                IntStream.range(0, 50).mapToObj(each -> "other" + each).toList());
        names.add("app");
        repositories(names, json(1, "queued", now.minusSeconds(3600)), json(2, "completed", now));

        assertThat(poll(5, List.of())).isEmpty();
        assertThat(http.sent("GET /repos/"))
                .hasSizeLessThanOrEqualTo(5 * RunScan.CALLS_AFTER_GAP)
                .doesNotHaveDuplicates();
        assertThat(poll(List.of())).extracting(CiJob::id).containsExactly("1");
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aGapInThePollsStartsAScanAtOnce() {
        poll(2, List.of());
        repositories(List.of("app"), json(1, "queued", now));
        assertThat(poll(List.of())).isEmpty();

        now = now.plusSeconds(300);
        assertThat(github.poll(List.of(POOL), List.of(), now.minusSeconds(300), last.cursor())
                        .jobs())
                .hasSize(1);
    }

    @Test
    void aCursorThatCannotBeReadIsAGap() {
        repositories(List.of("app"), json(1, "queued", now));
        assertThat(List.of("{}", "[", "{\"scan\":7}"))
                .allMatch(cursor -> github.poll(List.of(POOL), List.of(), now, cursor)
                                .jobs()
                                .size()
                        == 1);
    }

    @Test
    void aJobOfWhichNoEventIsEvenListedIsFoundAndWarnedOf() {
        poll(2, List.of());
        repositories(List.of("app"), json(1, "queued", now));

        assertThat(poll(14, List.of())).extracting(CiJob::id).containsExactly("1");
        assertThat(warnings()).containsExactly(CiWarning.Kind.WEBHOOKS_FAILING);
    }

    @Test
    void aForbiddenRepositoryIsAWarningUntilItCanBeReadAndHidesNoOther() {
        repositories(List.of("secret", "app"), json(1, "queued", now));
        http.on("GET /repos/org/secret/", reply(403, "{'message':'Resource not accessible by integration'}"));

        assertThat(poll(5, List.of())).hasSize(1);
        assertThat(warnings()).containsExactly(CiWarning.Kind.SOME_JOBS_UNREADABLE);
        assertThat(last.warnings().get(0).text()).contains("org/secret", "403");

        repositories(List.of("secret"));
        http.on("GET /repos/org/secret/", "{'workflow_runs':[]}");
        poll(15, List.of());
        assertThat(warnings()).isEmpty();
    }

    @Test
    void throwsOnlyIfNeitherTheDeliveriesNorTheRunsCanBeRead() {
        repositories(List.of("app"), json(1, "queued", now));
        http.on(DELIVERIES, reply(500, ""));
        assertThat(poll(List.of())).hasSize(1);
        assertThat(warnings()).containsExactly(CiWarning.Kind.SOME_JOBS_UNREADABLE);

        http.on(REPOSITORIES, reply(500, ""));
        assertThatThrownBy(() -> poll(List.of())).isInstanceOf(CiException.class);
    }

    @Test
    void anApprovedJobIsConfirmedByTheNextPollAndQueuedSinceItsEvent() {
        Instant approved = now;
        http.on(JOBS, json("queued", now.minusSeconds(600)));

        assertThat(poll(List.of(job(1, Status.WAITING, approved)))).containsExactly(job(1, Status.QUEUED, approved));
    }

    @Test
    void aPendingJobsTurnIsSeenByTheNextPollForOneCallARun() {
        Instant created = now.minusSeconds(600);
        List<CiJob> open = List.of(job(1, Status.WAITING, created), job(2, Status.WAITING, created));
        repositories(List.of("app"), json(1, "pending", created), json(2, "pending", created));
        assertThat(poll(5, open)).isEmpty();

        http.requests.clear();
        repositories(List.of("app"), json(1, "queued", created), json(2, "pending", created));
        assertThat(poll(open)).containsExactly(job(1, Status.QUEUED, now));
        assertThat(http.sent("GET /repos/")).hasSize(1);
    }

    private CiJob job(int id, Status status, Instant queuedAt) {
        return new CiJob("" + id, "build", "org/app", false, List.of("ios"), status, queuedAt, null, null, null, null);
    }

    private static String json(String status, Instant created) {
        return json(1, status, created);
    }

    private static String json(int id, String status, Instant created) {
        return "{'id':%d,'run_id':5,'name':'build','labels':['ios'],'status':'%s','created_at':'%s','started_at':'%3$s'}"
                .formatted(id, status, created);
    }

    @ParameterizedTest
    @CsvSource({"PT1H, false", "P3D, true"})
    void aJobThatIsQueuedForDaysStaysOpenWhileOthersOfItsRunGoOnEnding(Duration sinceLastEnd, boolean closed) {
        Instant created = now.minus(Duration.ofDays(4));
        http.on(JOBS, json("queued", created));
        http.on(
                "GET /repos/org/app/actions/runs/5/jobs",
                "{'jobs':["
                        + json(2, "completed", created)
                                .replace("}", ",'completed_at':'" + now.minus(sinceLastEnd) + "'}")
                        + "]}");
        http.on("GET /repos/org/app/actions/runs/5", "{'status':'in_progress','updated_at':'" + created + "'}");

        assertThat(poll(15, List.of(job(1, Status.QUEUED, created))).stream()
                        .anyMatch(job -> job.status() == Status.COMPLETED))
                .isEqualTo(closed);
    }

    @ParameterizedTest
    @CsvSource({
        "QUEUED, PT1M, completed, queued, PT0S, COMPLETED",
        "QUEUED, PT1M, waiting, waiting, PT0S, WAITING",
        "QUEUED, PT1M, in_progress, in_progress, PT0S, RUNNING",
        "WAITING, P3D, queued, queued, PT1M, QUEUED",
        "QUEUED, P3D, queued, queued, PT1M,",
        "QUEUED, P3D, queued, queued, P3D, COMPLETED",
        "QUEUED, PT1H, queued, completed, PT1M, COMPLETED",
        "RUNNING, P1D, in_progress, in_progress, P1D,",
        "RUNNING, P6D, in_progress, in_progress, P6D, COMPLETED"
    })
    void correctsAnOpenJob(
            Status known, Duration age, String jobStatus, String runStatus, Duration runUpdated, Status expected) {
        http.on(JOBS, json(jobStatus, now.minus(age)));
        http.on("GET /repos/org/app/actions/runs/5/jobs", "{'jobs':[]}");
        http.on(
                "GET /repos/org/app/actions/runs/5",
                "{'status':'" + runStatus + "','updated_at':'" + now.minus(runUpdated) + "'}");
        assertThat(poll(15, List.of(job(1, known, now.minus(age)))).stream()
                        .map(CiJob::status)
                        .distinct())
                .containsExactlyElementsOf(expected == null ? List.of() : List.of(expected));
        assertThat(http.sent(JOBS)).isNotEmpty();
    }

    @Test
    void aDeletedJobIsCompletedButAnOutageCompletesNothing() {
        List<CiJob> open = List.of(job(1, Status.QUEUED, now.minusSeconds(600)));
        http.on(JOBS, reply(404, "{}"), reply(502, ""));
        assertThat(poll(2, open)).singleElement().extracting(CiJob::status).isEqualTo(Status.COMPLETED);
        assertThat(poll(2, open)).isEmpty();
        assertThat(http.sent(JOBS)).hasSize(2);
    }

    @Test
    void everyJobGetsItsTurnWithinTheBound() {
        List<CiJob> open = IntStream.range(0, 100)
                .mapToObj(id -> job(id, Status.QUEUED, now))
                .toList();
        http.on(JOBS, reply(404, "{}"));
        assertThat(poll(open)).isEmpty();
        assertThat(poll(40, open).stream().map(CiJob::id).distinct()).hasSize(100);
        assertThat(http.sent(JOBS)).hasSize(40 * JobRechecks.CALLS);
    }

    @Test
    void fiftyThousandJobsADayStayInsideTheRateLimit() {
        List<CiJob> open = IntStream.range(0, 500)
                .mapToObj(id -> job(id, Status.QUEUED, now.minusSeconds(300)))
                .toList();
        String reset = "" + (now.getEpochSecond() + 3600);
        http.answer(
                JOBS,
                request -> reply(
                        200,
                        json("queued", now),
                        Map.of(
                                "x-ratelimit-reset",
                                reset,
                                "x-ratelimit-remaining",
                                "" + (5000 - installationCalls()))));
        http.on("GET " + RUNNERS + "/23", "{'status':'online'}");
        for (int minute = 0; minute < 60; minute++) {
            for (int each = 0; each < 35; each++) {
                assertThat(github.presence(
                                POOL, github.createRunner(POOL, "mac").runner()))
                        .isEqualTo(RunnerPresence.ONLINE);
            }
            poll(open);
        }
        assertThat(installationCalls()).isLessThanOrEqualTo(5000);
        assertThat(http.sent(JOBS)).hasSizeGreaterThan(500);
    }

    /** Creating a runner counts against a limit of its own. */
    private long installationCalls() {
        return http.requests.stream()
                .filter(request -> !request.uri().getPath().endsWith("/generate-jitconfig"))
                .filter(request ->
                        "Bearer secret-token".equals(request.headers().get("Authorization")))
                .count();
    }
}

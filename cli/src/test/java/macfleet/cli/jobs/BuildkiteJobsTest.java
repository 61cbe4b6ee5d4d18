package macfleet.cli.jobs;

import static java.time.Duration.ofDays;
import static macfleet.cli.jobs.StandInApi.START;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import macfleet.Json;
import macfleet.Outcome;
import macfleet.backtest.history.TraceFile;
import macfleet.cli.jobs.StandInApi.Answer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuildkiteJobsTest {
    /** The list of builds: newest first, 50 calls a minute, and no page after the third. */
    private static final class StandInBuildkite extends StandInApi {
        final List<ObjectNode> builds = new ArrayList<>();
        private final Map<Long, Integer> usedByMinute = new HashMap<>();

        @Override
        Answer answer(String path, Map<String, String> query) {
            long second = now().getEpochSecond();
            int used = usedByMinute.merge(second / 60, 1, Integer::sum);
            refused.addAndGet(used > 50 ? 1 : 0);
            return withHeaders(
                    used > 50 ? Answer.error(429, "Too many") : list(path, query),
                    Map.of(
                            "RateLimit-User-Limit",
                            50,
                            "RateLimit-User-Remaining",
                            Math.max(0, 50 - used),
                            "RateLimit-User-Reset",
                            60 - second % 60));
        }

        private Answer list(String path, Map<String, String> query) {
            if (!path.equals("/v2/organizations/acme/builds") || !"true".equals(query.get("include_retried_jobs"))) {
                return Answer.error(404, "Not Found");
            }
            if (Integer.parseInt(query.getOrDefault("page", "1")) > 3) {
                return Answer.error(400, "Listing builds this deep is not supported.");
            }
            Instant from = Instant.parse(query.get("created_from"));
            Instant to = Instant.parse(query.get("created_to"));
            return page(
                    builds.stream()
                            .filter(build -> !created(build).isBefore(from)
                                    && created(build).isBefore(to))
                            .sorted(Comparator.comparing(StandInBuildkite::created)
                                    .reversed())
                            .toList(),
                    query,
                    items -> items);
        }

        private static Instant created(ObjectNode build) {
            return (Instant) ((POJONode) build.get("created_at")).getPojo();
        }
    }

    private final StandInBuildkite buildkite = new StandInBuildkite();

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        buildkite.close();
    }

    /** A build with a wait step, and a job that is runnable after 100 seconds, waits 20 and runs for 300. */
    private ObjectNode build(Instant created, String... rules) {
        int number = buildkite.builds.size() + 1;
        ObjectNode build = Json.MAPPER.createObjectNode().put("number", number).putPOJO("created_at", created);
        build.putObject("pipeline").put("slug", "app");
        buildkite.builds.add(build);
        build.withArray("jobs").addObject().put("id", "wait").put("type", "waiter");
        return build.withArray("jobs")
                .addObject()
                .put("id", "uuid")
                .put("type", "script")
                .put("name", "test")
                .put("state", "passed")
                .put("created_at", created.toString())
                .put("runnable_at", created.plusSeconds(100).toString())
                .put("started_at", created.plusSeconds(120).toString())
                .put("finished_at", created.plusSeconds(420).toString())
                .putPOJO("agent_query_rules", List.of(rules));
    }

    private Outcome export(String arguments) {
        return buildkite.run(
                Map.of(
                        "MACFLEET_BUILDKITE_API", buildkite.url(),
                        "BUILDKITE_API_TOKEN", StandInApi.TOKEN,
                        "XDG_CACHE_HOME", folder.toString()),
                "",
                "jobs buildkite " + arguments);
    }

    @Test
    void aJobIsQueuedWhenItIsRunnableAndHasItsQueueAndRules() {
        Instant created = Instant.parse("2026-03-29T10:00:00.874Z");
        build(created, "queue=ios", "xcode=16");
        build(created.plusSeconds(1));
        build(created, "queue=ios").put("state", "canceled").putNull("started_at");

        Outcome all = export("acme");

        assertThat(all.out().lines().skip(1))
                .containsExactly(
                        "2026-03-29T10:01:40Z,2026-03-29T10:02:00Z,2026-03-29T10:07:00Z,300,ios,xcode=16,app,test,passed,,1:uuid",
                        "2026-03-29T10:01:41Z,2026-03-29T10:02:01Z,2026-03-29T10:07:01Z,300,default,,app,test,passed,,2:uuid");
        assertThat(all.err()).contains("1 job that never ran", "--queue ios --label xcode=16 (1 job)");
        assertThat(export("acme --queue default").out().lines()).hasSize(2);
        assertThat(export("typo").err()).contains("answered 404", "read_builds");
    }

    @Test
    void aQueueThatLooksLikeAFormulaStillMatchesAFilter() throws IOException {
        List<String> queues = List.of("-ios", "=ios", "+ios", "@ios", "a;-b");
        queues.forEach(queue -> build(START.minus(ofDays(1)), "queue=" + queue));
        Path file = Files.writeString(folder.resolve("jobs.csv"), export("acme").out());

        assertThat(file).content().contains("'=ios");
        for (String queue : queues) {
            TraceFile.Options filter = new TraceFile.Options(List.of(), queue, true, null, null);
            assertThat(TraceFile.read(file, filter, note -> {}).jobs())
                    .as(queue)
                    .hasSize(1);
        }
    }

    @Test
    void manyBuildsAreReadOnceEachInsideTheRateLimitAndWithoutDeepPages() {
        IntStream.range(0, 3500).forEach(i -> build(START.minusMillis(3_600_000 + 600_300L * i), "queue=ios"));
        IntStream.range(0, 250).forEach(i -> build(START.minus(ofDays(3)).plusMillis(i), "queue=ios"));

        Outcome outcome = export("acme");

        assertThat(outcome.out().lines().skip(1))
                .as(outcome.err())
                .hasSize(3750)
                .doesNotHaveDuplicates();
        assertThat(outcome.err()).contains("Waiting 60 seconds to stay under 30 calls a minute");
        assertThat(buildkite.refused).hasValue(0);
        assertThat(buildkite.calls).hasSizeLessThan(50);
    }

    @Test
    void aLimitThatOthersUsedUpIsWaitedOutAndOneThatNeverEndsIsAFailure() {
        build(START.minus(ofDays(1)), "queue=ios");
        Answer limited = StandInApi.withHeaders(Answer.error(429, "Too many"), Map.of("RateLimit-Reset", 42));
        buildkite.fault = call -> buildkite.now().isBefore(START.plusSeconds(42)) ? limited : null;

        Outcome outcome = export("acme");
        assertThat(outcome.out().lines()).hasSize(2);
        assertThat(outcome.err()).contains("Waiting 43 seconds for the rate limit");
        assertThat(buildkite.calls).hasSize(2);

        buildkite.fault = call -> limited;
        Outcome failed = export("acme");
        assertThat(failed.code()).isOne();
        assertThat(failed.out()).isEmpty();
        assertThat(failed.err()).contains("Waiting 31 minutes", "Buildkite answered 429");
    }

    @Test
    void pagesShrinkWhenTheServerFailsOnLargeOnes() {
        IntStream.range(0, 60).forEach(i -> build(START.minus(ofDays(1)).plusSeconds(i), "queue=ios"));
        buildkite.fault = call -> call.contains("per_page=100") ? Answer.error(504, "Timeout") : null;

        assertThat(export("acme").out().lines()).hasSize(61);
    }
}

package macfleet.cli.jobs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import macfleet.Json;

/** GitHub Enterprise Server's lists of repositories, runs and jobs, with github.com's limits. */
final class StandInGitHub extends StandInApi {
    static final class Run {
        final int id;
        final Instant created;
        final List<ObjectNode> jobs = new ArrayList<>();
        int attempt = 1;
        String conclusion = "success";

        private Run(int id, Instant created) {
            this.id = id;
            this.created = created;
        }

        /** A job that waited 40 seconds and ran for 600. */
        ObjectNode job(Instant queued, String... labels) {
            ObjectNode job = Json.MAPPER
                    .createObjectNode()
                    .put("id", 1000L * id + jobs.size())
                    .put("run_id", id)
                    .put("run_attempt", attempt)
                    .put("name", "build")
                    .put("status", "completed")
                    .put("conclusion", "success")
                    .put("runner_name", "runner-1")
                    .put("created_at", queued.toString())
                    .put("started_at", queued.plusSeconds(40).toString())
                    .put("completed_at", queued.plusSeconds(640).toString())
                    .putPOJO("labels", List.of(labels));
            jobs.add(job);
            return job;
        }
    }

    final Map<String, List<Run>> repositories = new LinkedHashMap<>();
    int hourlyLimit = 5000;

    private final List<Run> runs = new ArrayList<>();
    private final Deque<Instant> lastMinute = new ArrayDeque<>();
    private Instant reset = Instant.EPOCH;
    private int used;

    Run run(String repository, Instant created) {
        Run run = new Run(runs.size() + 1, created);
        runs.add(run);
        repositories.computeIfAbsent(repository, name -> new ArrayList<>()).add(run);
        return run;
    }

    /** Runs of one Mac job each, a minute apart. */
    void macRuns(String repository, int count) {
        for (int i = 1; i <= count; i++) {
            Instant created = START.minusSeconds(60L * i);
            run(repository, created).job(created, "macos-15");
        }
    }

    @Override
    Answer answer(String path, Map<String, String> query) {
        Instant now = now();
        if (!now.isBefore(reset)) {
            reset = now.plusSeconds(3600);
            used = 0;
        }
        lastMinute.removeIf(time -> !time.plusSeconds(60).isAfter(now));
        lastMinute.add(now);
        boolean over = ++used > hourlyLimit || lastMinute.size() > 900;
        refused.addAndGet(over ? 1 : 0);
        return withHeaders(
                over ? Answer.error(403, "API rate limit exceeded") : list(path.split("/", -1), query),
                Map.of(
                        "x-ratelimit-limit", hourlyLimit,
                        "x-ratelimit-remaining", Math.max(0, hourlyLimit - used),
                        "x-ratelimit-reset", reset.getEpochSecond()));
    }

    /** The path starts with {@code /api/v3}. */
    private Answer list(String[] path, Map<String, String> query) {
        if (path[3].equals("orgs")) {
            List<Object> owned = repositories.keySet().stream()
                    .filter(name -> name.startsWith(path[4] + "/"))
                    .<Object>map(name -> Map.of("full_name", name, "private", true))
                    .toList();
            return owned.isEmpty() ? Answer.error(404, "Not Found") : page(owned, query, items -> items);
        }
        List<Run> repository = repositories.get(path[4] + "/" + path[5]);
        if (repository == null) {
            return Answer.error(404, "Not Found");
        }
        if (path.length > 8) {
            Run run = runs.get(Integer.parseInt(path[8]) - 1);
            List<ObjectNode> jobs = run.jobs.stream()
                    .filter(job -> "all".equals(query.get("filter"))
                            || job.path("run_attempt").asInt() == run.attempt)
                    .toList();
            return page(jobs, query, items -> Map.of("total_count", jobs.size(), "jobs", items));
        }
        List<Instant> range = Stream.of(query.get("created").split("\\.\\."))
                .map(time -> OffsetDateTime.parse(time).toInstant())
                .toList();
        List<Object> found = repository.stream()
                .filter(run -> !run.created.isBefore(range.get(0)) && !run.created.isAfter(range.get(1)))
                .<Object>map(run -> Map.of("id", run.id, "run_attempt", run.attempt, "conclusion", run.conclusion))
                .toList();
        return page(
                found.stream().limit(1000).toList(),
                query,
                items -> Map.of("total_count", Math.min(2500, found.size()), "workflow_runs", items));
    }
}

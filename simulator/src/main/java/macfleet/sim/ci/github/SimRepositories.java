package macfleet.sim.ci.github;

import static java.util.Objects.requireNonNullElse;
import static macfleet.sim.ci.SimCiServer.error;
import static macfleet.sim.ci.SimCiServer.time;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import macfleet.Json;
import macfleet.Lists;
import macfleet.ci.Http.Request;
import macfleet.ci.Http.Response;
import macfleet.model.CiJob;
import macfleet.sim.ci.SimCiServer.Call;
import macfleet.sim.ci.SimJob;
import org.jspecify.annotations.Nullable;

/** A simulated GitHub's repositories, with their runs and jobs. Each is known here by the name in {@link SimJob#repository}. */
public final class SimRepositories {
    /** The commits of the default branch. */
    private static final String TIP = "b".repeat(40);

    private static final String OLDER_COMMIT = "a".repeat(40);

    private static final Pattern IN_REPOSITORY = Pattern.compile("/repos/([^/]+/([^/?]+))");

    /** The repositories whose calls answer 403. Their webhooks go on. */
    public final Set<String> forbidden = new HashSet<>();

    /** Whether the API shows a {@link SimJob#held} job as {@code pending}. Its event says {@code queued} either way. */
    public boolean heldShownPending;

    private final SimGitHub github;
    private final String firstOwner;
    private final Map<String, Boolean> isPublic = new TreeMap<>();
    private final Map<String, String> newNames = new HashMap<>();
    private final Map<Long, List<SimJob>> matrices = new HashMap<>();
    private String owner;

    SimRepositories(SimGitHub github, String base, String owner) {
        this.github = github;
        this.firstOwner = owner;
        this.owner = owner;
        github.route(
                base,
                "GET /installation/repositories",
                call -> page(
                        call,
                        "repositories",
                        Lists.filter(isPublic.keySet(), name -> github.sees(call, name)),
                        this::describe),
                "per_page",
                "page");
        github.route(
                base,
                "GET /repos/*/*/actions/jobs/*",
                call -> read(call, job -> github.counted(asRead(job), Map.of())));
        github.route(
                base, "GET /repos/*/*/actions/runs", this::runs, "status", "exclude_pull_requests", "per_page", "page");
        github.route(
                base,
                "GET /repos/*/*/actions/runs/*",
                call -> read(call, first -> github.counted(run(first), Map.of())));
        github.route(
                base,
                "GET /repos/*/*/git/ref/heads/main",
                call -> github.counted(Map.of("object", Map.of("sha", TIP)), Map.of()));
        github.route(
                base,
                "GET /repos/*/*/compare/*",
                call -> github.counted(
                        Map.of("status", call.path().get(2).equals(TIP + "..." + OLDER_COMMIT) ? "behind" : "diverged"),
                        Map.of()));
        github.route(
                base,
                "GET /repos/*/*/actions/runs/*/jobs",
                call -> read(call, first -> page(call, "jobs", jobsOf(first), this::asRead)),
                "per_page",
                "page");
    }

    /** Adds a private repository that has had no job yet. */
    public void create(String name) {
        isPublic.putIfAbsent(name, false);
    }

    /** Events carry the new name from now on, and calls to the old one are redirected. */
    public void rename(String repository, String newName) {
        create(repository);
        newNames.put(repository, newName);
    }

    /**
     * Renames the organization. Calls to its repositories are redirected, and calls to the organization itself by its
     * old name answer 404.
     */
    public void renameOwner(String newName) {
        owner = newName;
    }

    boolean renamed(String repository) {
        return newNames.containsKey(repository);
    }

    void note(SimJob job) {
        isPublic.put(job.repository, job.publicRepository);
        if (job.first.id != job.id) {
            List<SimJob> matrix = matrices.computeIfAbsent(job.first.id, id -> new ArrayList<>(List.of(job.first)));
            if (!matrix.contains(job)) {
                matrix.add(job);
            }
        }
    }

    /** The 403, 404 or redirect that a call gets; null if it may go on. */
    @Nullable
    Response refusal(Request request) {
        String url = request.uri().toString();
        if (!owner.equals(firstOwner) && url.contains("/orgs/" + firstOwner + "/")) {
            return SimGitHub.notFound();
        }
        Matcher path = IN_REPOSITORY.matcher(url);
        if (!path.find() || path.group(1).equals("actions/runner")) {
            return null;
        }
        String repository = repositoryCalled(path.group(2));
        if (!path.group(1).equalsIgnoreCase(fullName(repository))) {
            return new Response(
                    request.method().equals("GET") ? 301 : 307,
                    Map.of("location", path.replaceFirst("/repos/" + fullName(repository))),
                    "{}");
        }
        return forbidden.contains(repository) ? error(403, "Resource not accessible by integration") : null;
    }

    boolean isPublic(String repository) {
        return isPublic.getOrDefault(repositoryCalled(repository), false);
    }

    ObjectNode describe(String repository) {
        ObjectNode node = Json.MAPPER
                .createObjectNode()
                .put("name", newNames.getOrDefault(repository, repository))
                .put("full_name", fullName(repository))
                .put("default_branch", "main")
                .put("private", !isPublic.getOrDefault(repository, false));
        node.putObject("owner").put("login", owner);
        return node;
    }

    private String fullName(String repository) {
        return owner + "/" + newNames.getOrDefault(repository, repository);
    }

    private String repositoryCalled(String name) {
        return Lists.first(newNames.entrySet(), entry -> entry.getValue().equals(name))
                .map(Map.Entry::getKey)
                .orElse(name);
    }

    /** A run has the id of its first job. */
    private Response read(Call call, Function<SimJob, Response> answer) {
        SimJob job = github.jobs.get(SimGitHub.id(call));
        return job == null ? SimGitHub.notFound() : answer.apply(job);
    }

    /** Newest first. Only the lists of unfinished runs are modelled. */
    private Response runs(Call call) {
        String repository = repositoryCalled(call.path().get(1));
        Map<Long, SimJob> unfinished = new LinkedHashMap<>();
        Lists.filter(github.open.values(), job -> job.repository.equals(repository))
                .forEach(job -> unfinished.put(job.first.id, job.first));
        List<SimJob> runs = unfinished.values().stream()
                .filter(first -> runStatus(first).equals(call.query().get("status")))
                .sorted((one, other) -> Long.compare(other.id, one.id))
                .limit(1000)
                .toList();
        return page(call, "workflow_runs", runs, this::run);
    }

    private Object run(SimJob first) {
        return Map.of(
                "id",
                first.id,
                "status",
                runStatus(first),
                "head_branch",
                first.branch(),
                "head_sha",
                !first.defaultBranch || first.origin == SimJob.Origin.TAG
                        ? "c".repeat(40)
                        : first.id % 2 == 0 ? TIP : OLDER_COMMIT,
                "head_repository",
                Map.of("full_name", first.origin == SimJob.Origin.FORK ? "stranger/fork" : fullName(first.repository)),
                "event",
                switch (first.origin) {
                    case PUSH, TAG -> "push";
                    case SCHEDULE -> "schedule";
                    case PULL_REQUEST, FORK -> "pull_request";
                    case PULL_REQUEST_TARGET -> "pull_request_target";
                    case OTHER_BUILD -> "workflow_run";
                    case MANUAL -> "workflow_dispatch";
                });
    }

    /**
     * GitHub does not document how a run's status follows from its jobs'. Here a run that is waiting or in progress can
     * have a queued job.
     */
    private String runStatus(SimJob first) {
        List<String> statuses = Lists.map(jobsOf(first), this::shownStatus);
        return Lists.first(List.of("waiting", "in_progress", "queued", "pending"), statuses::contains)
                .orElse("completed");
    }

    private List<SimJob> jobsOf(SimJob first) {
        return matrices.getOrDefault(first.id, List.of(first));
    }

    private <T> Response page(Call call, String field, List<T> all, Function<T, Object> describe) {
        int size = Math.min(100, call.number("per_page", 30));
        int page = call.number("page", 1);
        String next = call.request().uri().toString().replace("&page=" + page, "") + "&page=" + (page + 1);
        List<Object> items =
                all.stream().skip((page - 1L) * size).limit(size).map(describe).toList();
        return github.counted(
                Map.of("total_count", all.size(), field, items),
                page * size < all.size() ? Map.of("link", "<" + next + ">; rel=\"next\"") : Map.of());
    }

    private ObjectNode asRead(SimJob job) {
        return describe(job, shownStatus(job));
    }

    private String shownStatus(SimJob job) {
        return heldShownPending && job.held && job.status == CiJob.Status.QUEUED ? "pending" : status(job);
    }

    /** As in GitHub's own payloads, a job has {@code started_at} before it starts. */
    static ObjectNode describe(SimJob job, String status) {
        ObjectNode node = Json.MAPPER
                .createObjectNode()
                .put("id", job.id)
                .put("run_id", job.first.id)
                .put("head_branch", job.first.branch())
                .put("name", job.name)
                .put("status", status)
                .put(
                        "conclusion",
                        job.ending == null
                                ? null
                                : switch (job.ending) {
                                    case PASSED -> "success";
                                    case FAILED -> "failure";
                                    case CANCELLED -> "cancelled";
                                })
                .put("created_at", time(job.queuedAt))
                .put("started_at", time(requireNonNullElse(job.startedAt, job.queuedAt)))
                .put("completed_at", time(job.finishedAt))
                .put("runner_name", job.runner == null ? null : job.runner.name);
        job.labels.forEach(node.putArray("labels")::add);
        return node;
    }

    static String status(SimJob job) {
        return switch (job.status) {
            case WAITING -> "waiting";
            case QUEUED -> "queued";
            case RUNNING -> "in_progress";
            case COMPLETED -> "completed";
        };
    }
}

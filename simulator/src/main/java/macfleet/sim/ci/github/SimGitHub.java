package macfleet.sim.ci.github;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import macfleet.Json;
import macfleet.Lists;
import macfleet.ci.github.GitHubSettings;
import macfleet.model.CiJob;
import macfleet.sim.ci.Incident;
import macfleet.sim.ci.RateWindow;
import macfleet.sim.ci.SimCiServer;
import macfleet.sim.ci.SimJob;
import macfleet.sim.ci.SimRunner;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.stack.SimulatedStack;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** GitHub's REST API and webhooks, for one App that is installed on one organization. */
public final class SimGitHub extends SimCiServer {
    private static final int INSTALLATION = 7;
    private static final int WRITE_POINTS = 5;
    private static final int ENTERPRISE_GROUP = 1000;
    private static final List<String> PLATFORMS = List.of("osx-arm64", "osx-x64", "linux-arm64", "linux-x64");
    private static final String SHA256 = "0".repeat(64);
    private static final Duration RECENT = ofMinutes(4);

    /** A listener learns that its runner was deleted when its long poll ends. */
    private static final Duration LONG_POLL = ofSeconds(50);

    public final SimWebhooks webhooks;
    public final SimRepositories repositories;

    /** Whether the App has been given read access to Contents, which only a pool with a cache needs. */
    public boolean readsContents = true;

    /** Whether the list of deliveries answers 500. */
    public boolean deliveriesUnlisted;

    /** Whether the list of the runner's downloads has no checksums. */
    public boolean noChecksums;

    /** Whether the assets of the runner's release have no digests. */
    public boolean noDigests;

    /** Whether each pool's repository has been made public, and each runner group opened to public repositories. */
    public boolean openToPublic;

    /** Until when a DELETE of a runner answers 422, even if it has no job. */
    public Instant deletesRefusedUntil = Instant.MIN;

    /** Whether a runner stays registered after its job, as has been reported of runners that were killed during one. */
    public boolean keepsUsedRunners;

    /** The start of the API's URLs. */
    final String api;

    /** One for each pool on this connection. */
    final List<SimGitHubConnector> connectors = new ArrayList<>();

    private final String owner;
    private final SimGitHubAuth auth = new SimGitHubAuth();
    public final RateWindow hourly = new RateWindow(5000, ofHours(1));
    public final RateWindow appHourly = new RateWindow(5000, ofHours(1));

    /** By route, since GitHub documents this limit as one on "requests to a single endpoint". */
    public final Map<String, RateWindow> points = new HashMap<>();

    public final RateWindow registrations = new RateWindow(10_000, ofHours(1));
    private final Map<Long, SimRunner> runners = new LinkedHashMap<>();
    private final Map<String, SimRunner> unusedConfigs = new HashMap<>();
    private boolean suspended;

    SimGitHub(SimulatedStack stack, GitHubSettings settings) {
        super(stack.cloud);
        owner = settings.owner();
        webhooks = new SimWebhooks(
                stack,
                settings.connection(),
                newSecret("webhook-secret-"),
                () -> silent() || during(Incident.Kind.WEBHOOKS_DOWN));
        secrets.add(SimGitHubAuth.app().privateKey().lines().skip(1).findFirst().orElseThrow());
        String host = URI.create(settings.url()).getHost();
        api = host.equals("github.com") || host.endsWith(".ghe.com")
                ? "https://api." + host
                : settings.url() + "/api/v3";
        String base = URI.create(api).getPath();
        route(base, "POST /app/installations/" + INSTALLATION + "/access_tokens", this::accessToken);
        route(base, "GET /app/hook/config", call -> answer(200, Map.of("url", webhooks.url, "content_type", "json")));
        route(base, "GET /app/hook/deliveries", this::deliveries, "per_page", "cursor");
        route(base, "GET /app/hook/deliveries/*", this::payload);
        route(base, "GET /repos/actions/runner/releases/tags/*", call -> release());
        repositories = new SimRepositories(this, base, owner);
        route(
                base,
                "GET /repos/*/*",
                call -> answer(
                        200,
                        Map.of(
                                "private",
                                !openToPublic
                                        && !repositories.isPublic(call.path().get(1)),
                                "default_branch",
                                "main")));
        route(base, "GET /orgs/" + owner + "/actions/runner-groups", call -> runnerGroups(), "per_page", "page");
        for (String scope : List.of("/orgs/" + owner, "/repos/*/*")) {
            route(base, "GET " + scope + "/installation", call -> installation());
            route(base, "GET " + scope + "/actions/runners/downloads", call -> downloads());
            route(base, "POST " + scope + "/actions/runners/generate-jitconfig", this::register);
            route(
                    base,
                    "GET " + scope + "/actions/runners/*",
                    call -> Optional.ofNullable(runners.get(id(call)))
                            .map(runner -> counted(describe(runner), Map.of()))
                            .orElseGet(SimGitHub::notFound));
            route(base, "GET " + scope + "/actions/runners", this::named, "name");
            route(base, "DELETE " + scope + "/actions/runners/*", this::delete);
        }
    }

    /** While the App's installation is suspended, it is sent no job's event and its tokens are refused. */
    public void suspend(boolean suspend) {
        suspended = suspend;
        webhooks.send("installation", suspend ? "suspend" : "unsuspend", "{}", List.of(Duration.ZERO));
    }

    /** The names of the registered runners, online or not. */
    public List<String> runners() {
        return Lists.map(runners.values(), runner -> runner.name);
    }

    @Override
    protected void announce(SimJob job) {
        repositories.note(job);
        if (job.status == CiJob.Status.WAITING) {
            // A job behind an environment is first said to be queued.
            send(job, "queued");
        }
        send(job, SimRepositories.status(job));
    }

    private void send(SimJob job, String status) {
        if (suspended) {
            return;
        }
        ObjectNode event = Json.MAPPER.createObjectNode().put("action", status);
        event.set("workflow_job", SimRepositories.describe(job, status));
        event.set("repository", repositories.describe(job.repository));
        event.putObject("installation").put("id", INSTALLATION);
        if (job.needsApproval) {
            event.putObject("deployment").put("environment", "production");
        }
        webhooks.send(job, status, event.toString());
    }

    @Override
    @Nullable
    protected SimRunner connect(Map<String, String> reply) {
        SimRunner runner = unusedConfigs.remove(reply.get("credential"));
        return runner != null && !runner.withdrawn && "github".equals(reply.get("system")) ? runner : null;
    }

    /** A runner that has had its job is removed, unless {@link #keepsUsedRunners}. Any other stays, offline. */
    @Override
    protected void disconnect(SimRunner runner) {
        if (keepsUsedRunners) {
            runner.job = null;
        } else if (runner.job != null) {
            runners.remove(runner.id);
        }
    }

    @Override
    protected void forget(SimRunner runner) {
        runners.remove(runner.id);
    }

    @Override
    @Nullable
    protected Response refusal(Call call) {
        String path = call.request().uri().getPath();
        Instant now = cloud.now();
        boolean asApp = call.request().uri().toString().startsWith(api + "/app/") || path.endsWith("/installation");
        Optional<SimToken> token = auth.token(call.bearer(), now);
        if (!(asApp ? auth.isApp(call.bearer(), now) : token.isPresent())) {
            return error(401, "Bad credentials");
        }
        if (suspended && (!asApp || path.endsWith("/access_tokens"))) {
            return error(403, "This installation has been suspended");
        }
        if (now.isBefore(rateLimitedUntil)) {
            return rateLimited(rateLimitedUntil);
        }
        RateWindow window = path.endsWith("/generate-jitconfig") ? registrations : asApp ? appHourly : hourly;
        if (!window.take(1, now)) {
            overLimit++;
            return rateLimited(window.ends());
        }
        if (!points.computeIfAbsent(call.route(), route -> new RateWindow(900, ofMinutes(1)))
                .take(call.request().method().equals("GET") ? 1 : WRITE_POINTS, now)) {
            overLimit++;
            return new Response(
                    403,
                    Map.of("retry-after", "60"),
                    Json.write(Map.of("message", "You have exceeded a secondary rate limit")));
        }
        Response refusal = repositories.refusal(call.request());
        return refusal != null
                        || asApp
                        || token.orElseThrow().allows(call.request().method(), path)
                ? refusal
                : error(403, "Resource not accessible by integration");
    }

    private Response installation() {
        return answer(
                200,
                Map.of(
                        "id",
                        INSTALLATION,
                        "events",
                        List.of("workflow_job"),
                        "repository_selection",
                        "all",
                        "permissions",
                        granted()));
    }

    private Map<String, String> granted() {
        Map<String, String> granted = new HashMap<>(SimToken.GRANTED);
        if (readsContents) {
            granted.put("contents", "read");
        }
        return granted;
    }

    private Response accessToken(Call call) {
        SimToken token = SimToken.of(
                call.request().body().isEmpty()
                        ? Json.MAPPER.createObjectNode()
                        : call.body("permissions", "repositories"),
                cloud.now().plus(ofHours(1)));
        if (!token.isWithin(granted())) {
            return error(422, "The permissions requested are not granted to this installation.");
        }
        if (Lists.anyMatch(token.repositories(), repositories::renamed)) {
            return error(
                    422,
                    "There is at least one repository that does not exist or is not accessible to the parent installation.");
        }
        String secret = newSecret("ghs_");
        auth.issue(secret, token, cloud.now());
        return answer(201, Map.of("token", secret, "expires_at", token.expires().truncatedTo(ChronoUnit.SECONDS)));
    }

    /** The installation tokens of about the last hour. */
    public List<SimToken> tokens() {
        return auth.tokens();
    }

    boolean sees(Call call, String repository) {
        return auth.token(call.bearer(), cloud.now()).orElseThrow().sees(repository);
    }

    /** A success, with the headers that tell what is left of the installation's rate limit. */
    Response counted(Object body, Map<String, String> headers) {
        Map<String, String> all = new HashMap<>(headers);
        all.put("x-ratelimit-limit", Integer.toString(hourly.limit()));
        all.put("x-ratelimit-remaining", Integer.toString(hourly.remaining()));
        all.put("x-ratelimit-reset", Long.toString(hourly.ends().getEpochSecond()));
        return new Response(200, all, Json.write(body));
    }

    private Response payload(Call call) {
        return webhooks.find(id(call))
                .map(delivery -> new Response(
                        200,
                        Map.of(),
                        "{\"request\":{\"payload\":" + delivery.event().body() + "}}"))
                .orElseGet(SimGitHub::notFound);
    }

    private Response named(Call call) {
        return answer(
                200,
                Map.of(
                        "runners",
                        Lists.map(
                                Lists.filter(
                                        runners.values(),
                                        runner ->
                                                runner.name.equals(call.query().get("name"))),
                                SimGitHub::describe)));
    }

    /** The first page ends early, after one success or ten failures that are not recent, so that a replay does not write old ones each minute. */
    private Response deliveries(Call call) {
        if (deliveriesUnlisted) {
            return error(500, "Server Error");
        }
        Instant recent =
                call.query().containsKey("cursor") ? Instant.MIN : cloud.now().minus(RECENT);
        boolean old = false;
        int size = Math.min(100, call.number("per_page", 30));
        List<String> page = new ArrayList<>();
        for (SimWebhooks.Delivery delivery : webhooks.before(call.number("cursor", Integer.MAX_VALUE))) {
            if (page.size() == size || old) {
                String next = api + "/app/hook/deliveries?per_page=" + size + "&cursor=" + (delivery.id() + 1);
                return new Response(
                        200, Map.of("link", "<" + next + ">; rel=\"next\""), "[" + String.join(",", page) + "]");
            }
            old = delivery.at().isBefore(recent) && (delivery.status() < 300 || page.size() >= 10);
            page.add(delivery.json());
        }
        return new Response(200, Map.of(), "[" + String.join(",", page) + "]");
    }

    private Response runnerGroups() {
        List<GitHubSettings> settings = Lists.map(connectors, SimGitHubConnector::pool);
        List<String> names = Stream.concat(
                        Stream.of("Default"), settings.stream().flatMap(pool -> Stream.ofNullable(pool.runnerGroup())))
                .distinct()
                .toList();
        ObjectNode list = Json.MAPPER.createObjectNode().put("total_count", names.size() + 1);
        ArrayNode groups = list.putArray("runner_groups");
        groups.addObject()
                .put("id", ENTERPRISE_GROUP)
                .put("name", "Default")
                .put("default", true)
                .put("inherited", true)
                .put("visibility", "all")
                .put("allows_public_repositories", false);
        IntStream.range(0, names.size())
                .forEach(index -> groups.addObject()
                        .put("id", index + 1)
                        .put("name", names.get(index))
                        .put("default", index == 0)
                        .put("inherited", false)
                        .put("visibility", "all")
                        .put(
                                "allows_public_repositories",
                                openToPublic || Lists.anyMatch(settings, GitHubSettings::publicRepositories)));
        return answer(200, list);
    }

    private Response downloads() {
        ArrayNode list = Json.MAPPER.createArrayNode();
        for (String platform : PLATFORMS) {
            ObjectNode download = list.addObject()
                    .put("os", StringUtils.substringBefore(platform, "-"))
                    .put("architecture", StringUtils.substringAfter(platform, "-"))
                    .put("filename", archive(platform))
                    .put("download_url", "https://downloads.invalid/" + archive(platform));
            if (!noChecksums) {
                download.put("sha256_checksum", SHA256);
            }
        }
        return answer(200, list);
    }

    private Response release() {
        ObjectNode release = Json.MAPPER.createObjectNode();
        PLATFORMS.forEach(platform -> release.withArray("assets")
                .addObject()
                .put("name", archive(platform))
                .put("digest", noDigests ? null : "sha256:" + SHA256));
        return answer(200, release);
    }

    private static String archive(String platform) {
        return "actions-runner-" + platform + "-2.330.0.tar.gz";
    }

    private Response register(Call call) {
        JsonNode body = call.body("name", "runner_group_id", "labels", "work_folder");
        String name = body.required("name").asText();
        List<String> labels =
                body.required("labels").valueStream().map(JsonNode::asText).toList();
        if (!Lists.anyMatch(connectors, pool -> pool.runnerLabels().anyMatch(labels::equals))) {
            throw new NotModelled("a runner with labels that are no pool's");
        }
        if (body.required("runner_group_id").asInt() == ENTERPRISE_GROUP) {
            return notFound();
        }
        if (Lists.anyMatch(runners.values(), runner -> runner.name.equals(name))) {
            return error(409, "Already exists - A runner with the name " + name + " already exists.");
        }
        SimRunner runner = new SimRunner(newId(), name);
        runner.labels = labels;
        String config = newSecret("jit");
        runners.put(runner.id, runner);
        unusedConfigs.put(config, runner);
        return answer(201, Map.of("runner", describe(runner), "encoded_jit_config", config));
    }

    private Response delete(Call call) {
        SimRunner runner = runners.get(id(call));
        if (runner == null) {
            return notFound();
        }
        if (runner.job != null || cloud.now().isBefore(deletesRefusedUntil)) {
            return error(422, "Bad request - Runner " + runner.name + " is still running a job");
        }
        runners.remove(runner.id);
        runner.withdraw(cloud.clock, LONG_POLL);
        return new Response(204, Map.of(), "");
    }

    private static Map<String, Object> describe(SimRunner runner) {
        return Map.of(
                "id",
                runner.id,
                "name",
                runner.name,
                "status",
                runner.online() ? "online" : "offline",
                "busy",
                runner.job != null);
    }

    static long id(Call call) {
        return NumberUtils.toLong(call.path().get(call.path().size() - 1));
    }

    static Response notFound() {
        return error(404, "Not Found");
    }

    private static Response rateLimited(Instant until) {
        return new Response(
                403,
                Map.of("x-ratelimit-remaining", "0", "x-ratelimit-reset", Long.toString(until.getEpochSecond())),
                Json.write(Map.of("message", "API rate limit exceeded for installation ID " + INSTALLATION)));
    }
}

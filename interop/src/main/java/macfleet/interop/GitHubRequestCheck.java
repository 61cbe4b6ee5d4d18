package macfleet.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import macfleet.Json;
import macfleet.ci.Http;
import macfleet.ci.JdkHttp;
import macfleet.ci.RunnerId;
import macfleet.ci.RunnerPresence;
import macfleet.ci.RunnerRemoval;
import macfleet.ci.github.GitHub;
import macfleet.ci.github.GitHubApp;
import macfleet.ci.github.GitHubSettings;
import macfleet.config.JobSettings;
import macfleet.model.CiJob;

/**
 * Has {@link GitHub} send each of its requests to Prism, for {@code .ci/check-github}. The answers are GitHub's own
 * examples, changed only to lead to the next request.
 */
public final class GitHubRequestCheck implements Http {
    /** Long before {@link #NOW}, so that a poll rechecks every job and scans for runs. */
    private static final Instant LAST_POLL = Instant.parse("2019-06-03T00:58:00Z");

    /** Just after the job in GitHub's example has grown old. */
    private static final Instant NOW = Instant.parse("2020-01-21T00:00:00Z");

    private static final String API = "https://api.github.com";
    private static final String ARCHIVE = "actions-runner-linux-x64-2.330.0.tar.gz";
    private static final String NAME = "i-0123456789abcdef0-1";

    private final String prism;
    private final JsonNode description;
    private final Http http = new JdkHttp();
    private final Set<String> passed = new TreeSet<>();
    private boolean nameTaken;

    private GitHubRequestCheck(int port, JsonNode description) {
        this.prism = "http://127.0.0.1:" + port;
        this.description = description;
    }

    /** Takes Prism's port, and the description that it serves, which holds just the operations that macfleet uses. */
    public static void main(String[] args) throws GeneralSecurityException, IOException {
        new GitHubRequestCheck(Integer.parseInt(args[0]), Json.MAPPER.readTree(new File(args[1]))).run();
    }

    private void run() throws GeneralSecurityException {
        String jit = API + "/orgs/org/actions/runners/generate-jitconfig";
        requireRefused("POST", jit, "{\"name\":\"a\",\"runner_group_id\":1,\"labels\":[]}");
        requireRefused("POST", jit, "{\"name\":\"a\",\"runner_group_id\":1,\"labels\":[\"a\"],\"label\":1}");
        requireRefused("GET", API + "/orgs/org/actions/runners/a", "");
        requireRefused("GET", API + "/orgs/org/actions/runners?names=a", "");
        requireRefused("GET", API + "/orgs/org/actions/runner", "");

        KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
        keys.initialize(2048);
        GitHubApp app = new GitHubApp(
                "1",
                Base64.getEncoder()
                        .encodeToString(keys.generateKeyPair().getPrivate().getEncoded()));
        JobSettings jobs = new JobSettings(Duration.ofHours(6), false, false, null, null);
        for (GitHubSettings pool : List.of(
                new GitHubSettings(
                        GitHubSettings.GITHUB_COM,
                        "org",
                        null,
                        List.of("ios"),
                        List.of("self-hosted"),
                        "octo-runner-group",
                        false,
                        jobs),
                new GitHubSettings(
                        GitHubSettings.GITHUB_COM,
                        "org",
                        "app",
                        List.of("ios"),
                        List.of("self-hosted"),
                        null,
                        false,
                        jobs))) {
            GitHub github = new GitHub(pool.url(), () -> app, this, () -> NOW);
            nameTaken = true;
            github.runnerArchive(pool, "linux-x64");
            RunnerId runner = github.createRunner(pool, NAME).runner();
            require(github.presence(pool, runner) == RunnerPresence.ONLINE, "The example runner is not online");
            require(github.removeRunner(pool, runner) == RunnerRemoval.UNUSED, "The example runner was not removed");
            CiJob job = new CiJob(
                    "1",
                    "build",
                    "org/app",
                    false,
                    List.of("ios"),
                    CiJob.Status.QUEUED,
                    LAST_POLL,
                    null,
                    null,
                    null,
                    null);
            github.poll(List.of(pool), List.of(job), LAST_POLL, null);
            require(
                    github.problems(pool, "https://example.com/other")
                            .toString()
                            .contains("does not point at this stack"),
                    "The example webhook's URL was not checked");
        }

        description
                .path("paths")
                .properties()
                .forEach(path -> path.getValue()
                        .fieldNames()
                        .forEachRemaining(method -> require(
                                passed.contains(method + " " + path.getKey()),
                                "Nothing sent " + method + " " + path.getKey())));
        System.out.println(passed.size() + " operations passed GitHub's OpenAPI description");
    }

    @Override
    public Response send(Request request) {
        String template = template(request);
        Response response = validate(request, template);
        passed.add(request.method().toLowerCase(Locale.ROOT) + " " + template);
        if (nameTaken && template.endsWith("/generate-jitconfig")) {
            nameTaken = false;
            return new Response(409, Map.of(), "{}");
        }
        // The examples' Link headers are left out, as each page would have a next one.
        Map<String, String> headers = new HashMap<>();
        if (template.endsWith("/deliveries") && !request.uri().getQuery().contains("cursor")) {
            headers.put("link", "<" + API + template + "?per_page=100&cursor=v1_12077215967>; rel=\"next\"");
        }
        if (response.body().isEmpty()) {
            return response;
        }
        JsonNode body = Json.read(response.body(), JsonNode.class);
        steer(template, body);
        return new Response(response.status(), headers, body.toString());
    }

    private static void steer(String template, JsonNode body) {
        if (template.endsWith("/downloads")) {
            body.forEach(download -> ((ObjectNode) download).put("filename", ARCHIVE));
        } else if (template.endsWith("{tag}")) {
            ((ObjectNode) body.path("assets").path(0)).put("name", ARCHIVE).put("digest", "sha256:" + "0".repeat(64));
        } else if (template.endsWith("/deliveries")) {
            body.forEach(delivery -> ((ObjectNode) delivery)
                    .put("event", "workflow_job")
                    .put("status_code", 502)
                    .put("delivered_at", NOW.toString()));
        } else if (template.endsWith("/runners")) {
            ((ObjectNode) body.path("runners").path(0)).put("name", NAME).put("status", "offline");
        } else if (template.endsWith("/repositories")) {
            body.path("repositories").forEach(repository -> ((ObjectNode) repository).put("private", true));
        } else if (template.endsWith("{repo}")) {
            ((ObjectNode) body).put("private", true);
        } else if (template.endsWith("{job_id}")) {
            ((ObjectNode) body).put("status", "queued");
        }
    }

    /** The path with the fewest parameters wins, as {@code downloads} could also be a runner's id. */
    private String template(Request request) {
        return description.path("paths").properties().stream()
                .map(Map.Entry::getKey)
                .filter(path -> request.uri().getPath().matches(path.replaceAll("\\{\\w+}", "[^/]+")))
                .min(Comparator.comparing(
                        path -> path.chars().filter(each -> each == '{').count()))
                .orElseThrow(() -> new AssertionError(request + " is not among the operations in .ci/check-github"));
    }

    /** Prism ignores parameters and properties that are not described, so their names are checked here. */
    private Response validate(Request request, String template) {
        require(request.uri().toString().startsWith(API + "/"), request + " is not for GitHub's API");
        JsonNode operation =
                description.path("paths").path(template).path(request.method().toLowerCase(Locale.ROOT));
        List<String> parameters = operation
                .path("parameters")
                .valueStream()
                .map(parameter -> parameter.path("name").asText())
                .toList();
        Stream.of(Objects.toString(request.uri().getQuery(), "").split("&", -1))
                .filter(pair -> !pair.isEmpty())
                .forEach(pair -> require(
                        parameters.contains(pair.replaceFirst("=.*", "")),
                        request + " has the unknown parameter " + pair));
        if (!request.body().isEmpty()) {
            JsonNode properties = operation.at("/requestBody/content/application~1json/schema/properties");
            Json.read(request.body(), JsonNode.class).forEachEntry((name, value) -> {
                require(properties.has(name), request + " has the unknown property " + name);
                value.fieldNames()
                        .forEachRemaining(inner -> require(
                                properties.path(name).path("properties").has(inner),
                                request + " has the unknown property " + inner));
            });
        }
        Response response = http.send(new Request(
                request.method(),
                URI.create(prism + request.uri().toString().substring(API.length())),
                request.headers(),
                request.body()));
        String violations = response.headers().getOrDefault("sl-violations", "");
        require(
                response.status() / 100 == 2 && !violations.contains("[\"request\""),
                "Prism answered " + response.status() + " to " + request + ": " + violations + " " + response.body());
        return response;
    }

    /** Shows that the check can fail. */
    private void requireRefused(String method, String url, String body) {
        Request request = new Request(method, URI.create(url), Map.of("Content-Type", "application/json"), body);
        boolean refused = false;
        try {
            validate(request, template(request));
        } catch (AssertionError expected) {
            refused = true;
        }
        require(refused, "The bad request " + request + " passed");
    }

    private static void require(boolean condition, String failure) {
        if (!condition) {
            throw new AssertionError(failure);
        }
    }
}

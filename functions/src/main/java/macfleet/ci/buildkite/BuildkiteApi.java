package macfleet.ci.buildkite;

import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import macfleet.Json;
import macfleet.ci.ApiReply;
import macfleet.ci.CiException;
import macfleet.ci.Http;
import org.jspecify.annotations.Nullable;

/** Calls Buildkite's REST API. A rate limit is thrown as a {@link CiException}, and nothing is sent until it ends. */
public final class BuildkiteApi {
    private final String base;
    private final Supplier<String> token;
    private final Http http;
    private final Supplier<Instant> now;
    private volatile Instant limitedUntil = Instant.MIN;

    public BuildkiteApi(Map<String, String> environment, Supplier<String> token, Http http, Supplier<Instant> now) {
        this.base = base(environment);
        this.token = token;
        this.http = http;
        this.now = now;
    }

    public static String base(Map<String, String> environment) {
        return environment
                        .getOrDefault("MACFLEET_BUILDKITE_API", "https://api.buildkite.com")
                        .replaceFirst("(/v2)?/*$", "")
                + "/v2";
    }

    /** {@code path} is what follows {@code /v2}. */
    public ApiReply get(String path) {
        return call("GET", path, null);
    }

    ApiReply call(String method, String path, @Nullable Object body) {
        if (now.get().isBefore(limitedUntil)) {
            throw rateLimit();
        }
        Map<String, String> headers = new HashMap<>(Map.of(
                "Authorization",
                "Bearer " + token.get().strip(),
                "Accept",
                "application/json",
                "User-Agent",
                "macfleet"));
        if (body != null) {
            headers.put("Content-Type", "application/json");
        }
        ApiReply reply = new ApiReply(
                "Buildkite",
                method + " " + path.replaceFirst("\\?.*", ""),
                http.send(new Http.Request(
                        method, URI.create(base + path), headers, body == null ? "" : Json.write(body))));
        if (reply.status() == 429) {
            long seconds = Math.max(
                    reply.number("ratelimit-reset").orElse(0),
                    reply.number("ratelimit-user-reset").orElse(0));
            limitedUntil = now.get().plusSeconds(seconds == 0 ? 60 : seconds);
            throw rateLimit();
        }
        return reply;
    }

    private CiException rateLimit() {
        return new CiException(
                "Buildkite answered 429: its rate limit ends at " + limitedUntil
                        + ". If this recurs, give macfleet the token of a user that nothing else uses.",
                limitedUntil);
    }
}

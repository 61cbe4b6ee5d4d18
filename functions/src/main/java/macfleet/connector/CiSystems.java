package macfleet.connector;

import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import macfleet.Json;
import macfleet.ci.CiException;
import macfleet.ci.CiSystem;
import macfleet.ci.Http;
import macfleet.ci.Secrets;
import macfleet.ci.buildkite.Buildkite;
import macfleet.ci.github.GitHub;
import macfleet.ci.github.GitHubApp;
import macfleet.config.BuildkiteSettings;
import macfleet.config.ConnectorSettings;
import macfleet.config.GitHubSettings;
import org.apache.commons.lang3.StringUtils;

/** A stack's connections to CI systems. Each is made once, since it caches tokens. */
public final class CiSystems {
    private final Secrets secrets;
    private final Http http;
    private final Supplier<Instant> now;
    private final Map<String, CiSystem> made = new HashMap<>();

    /** By the JSON of their credentials, which every call needs. */
    private final Map<String, GitHubApp> apps = new HashMap<>();

    public CiSystems(Secrets secrets, Http http, Supplier<Instant> now) {
        this.secrets = secrets;
        this.http = http;
        this.now = now;
    }

    public CiSystem of(ConnectorSettings settings) {
        return made.computeIfAbsent(settings.connection(), connection -> {
            if (settings instanceof GitHubSettings github) {
                return new GitHub(github.url(), github.owner(), () -> app(connection), http, now);
            }
            return new Buildkite(
                    ((BuildkiteSettings) settings).organization(), () -> credentials(connection), http, now);
        });
    }

    private GitHubApp app(String connection) {
        try {
            return apps.computeIfAbsent(credentials(connection), json -> Json.read(json, GitHubApp.class));
        } catch (UncheckedIOException e) {
            // Not chained, since the parser's message may quote the key.
            throw notConnected(connection, "unreadable");
        }
    }

    private String credentials(String connection) {
        return secrets.get(Secrets.credentials(connection)).orElseThrow(() -> notConnected(connection, "missing"));
    }

    private static CiException notConnected(String connection, String how) {
        return new CiException(
                "The credentials of " + connection + " are " + how + ". Run `macfleet connect "
                        + StringUtils.substringBefore(connection, "/") + "`.",
                null);
    }
}

package macfleet.connector;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import macfleet.ci.CiException;
import macfleet.ci.CiProvider;
import macfleet.ci.CiSystem;
import macfleet.ci.Http;
import macfleet.ci.Secrets;
import macfleet.config.ConnectorSettings;

/** A stack's connections to CI systems. Each is made once, since it caches tokens. */
public final class CiSystems {
    private final Secrets secrets;
    private final Supplier<ConnectorTable> table;
    private final Http http;
    private final Supplier<Instant> now;
    private final Map<String, CiSystem<?>> made = new HashMap<>();

    public CiSystems(Secrets secrets, Supplier<ConnectorTable> table, Http http, Supplier<Instant> now) {
        this.secrets = secrets;
        this.table = table;
        this.http = http;
        this.now = now;
    }

    @SuppressWarnings(
            "unchecked") // A connection's name starts with its system's, so all its pools have one type of settings.
    public <S extends ConnectorSettings> CiSystem<S> of(S settings) {
        return (CiSystem<S>) made.computeIfAbsent(
                settings.connection(),
                connection -> CiProvider.of(settings)
                        .connect(
                                settings,
                                () -> credentials(settings),
                                new TableConnectionStore(table.get(), connection),
                                http,
                                now));
    }

    /** The stored secret of a pool's connection, such as a GitHub App's key. */
    public String credentials(ConnectorSettings settings) {
        String connection = settings.connection();
        return secrets.get(Secrets.credentials(connection))
                .orElseThrow(() -> CiException.ofCredentials(
                        "The credentials of " + connection + " are missing. Run `macfleet connect "
                                + CiProvider.of(settings).name() + "`."));
    }
}

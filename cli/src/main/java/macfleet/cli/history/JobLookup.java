package macfleet.cli.history;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import macfleet.BadInput;
import macfleet.Formats;
import macfleet.connector.ConnectorTable;
import macfleet.connector.JobRow;
import macfleet.connector.Routes;
import macfleet.model.CiJob;
import org.jspecify.annotations.Nullable;

/** Finds a recorded job by its id, or by the address of its page. */
public record JobLookup(ConnectorTable table) {
    private static final Pattern GITHUB_PAGE = Pattern.compile("https?://.*/job/(\\d+)([/?#].*)?");
    private static final Pattern BUILDKITE_PAGE =
            Pattern.compile("https?://.*/builds/\\d+.*?(?:#|jid=)([\\w-]{1,100}).*");
    private static final Pattern ID = Pattern.compile("[\\w:-]{1,100}");

    /** A job, and the pool that it counts for. */
    public record Found(String pool, CiJob job) {}

    /** With no {@code pool}, it is the one that the config routes the job to now. */
    public Found find(String typed, @Nullable String pool) {
        String id = id(typed.strip());
        Routes routes = table.routes();
        JobRow row = routes.connections().stream()
                .flatMap(connection -> table.jobs.find(connection, id).stream())
                .findFirst()
                .orElseThrow(
                        () -> new BadInput("No job " + Formats.quoted(id) + " is recorded. Jobs are kept for 90 days,"
                                + " and found while a pool has their github or buildkite organization. Give the job's id or address,"
                                + " not its run's or build's."));
        List<String> routed = routes.poolsFor(row.connection(), row.job());
        if (pool != null) {
            if (routes.connector(pool).isPresent() && !routed.isEmpty() && !routed.contains(pool)) {
                throw new BadInput("That job counts for " + String.join(" and ", routed) + ", not for " + pool + ".");
            }
            return new Found(pool, row.job());
        }
        // A pool that works has more to say about a wait than one that observes.
        return routes.pools().stream()
                .filter(route -> routed.contains(route.pool()))
                .min(Comparator.comparing(Routes.Route::observes))
                .map(route -> new Found(route.pool(), row.job()))
                .orElseThrow(() -> new BadInput(
                        "No pool in the config can run " + row.job().describe()
                                + ", which asks for "
                                + Formats.quoted(String.join(", ", row.job().labels()))
                                + ". If one could then, name it: macfleet explain POOL --job ID."));
    }

    private static String id(String typed) {
        Matcher github = GITHUB_PAGE.matcher(typed);
        Matcher buildkite = BUILDKITE_PAGE.matcher(typed);
        if (github.matches()) {
            return github.group(1);
        }
        if (buildkite.matches()) {
            return buildkite.group(1);
        }
        if (!ID.matcher(typed).matches()) {
            throw new BadInput("--job takes a job's id, or the address of its page in GitHub or Buildkite.");
        }
        return typed;
    }
}

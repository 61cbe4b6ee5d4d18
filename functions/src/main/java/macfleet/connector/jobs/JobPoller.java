package macfleet.connector.jobs;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import macfleet.Lists;
import macfleet.ci.CiException;
import macfleet.ci.PollResult;
import macfleet.config.ConnectorSettings;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorTable;
import macfleet.connector.JobRow;
import macfleet.connector.PollStatus;
import macfleet.connector.PollStatus.SettingsCheck;
import macfleet.connector.Routes;
import macfleet.model.CiJob;
import macfleet.state.runner.CiFailure;

/** Polls each CI system for the changes to jobs that no webhook has reported. */
public record JobPoller(ConnectorTable table, CiSystems systems, long configVersion, Supplier<Instant> clock) {
    /**
     * The most time that a poll spends storing jobs. A poll that outlasted its function would be repeated by every
     * later pass, and no pool would be planned.
     */
    private static final Duration STORING_TIME = Duration.ofSeconds(15);

    private static final Duration CHECK_EVERY = Duration.ofHours(1);
    private static final Duration CHECK_IN_TROUBLE_EVERY = Duration.ofMinutes(5);

    public void poll() {
        Instant now = clock.get();
        Routes routes = table.routes();
        List<JobRow> open = table.jobs.open();
        List<RuntimeException> errors = new ArrayList<>();
        for (String connection : routes.connections()) {
            try {
                poll(routes, connection, open, now);
            } catch (RuntimeException e) {
                // An error that is not the CI system's, such as the table's, must not keep the later connections from
                // their polls.
                errors.add(e);
            }
        }
        // Nothing would ever finish the jobs of a connection that has left the config.
        Lists.filter(open, row -> routes.using(row.connection()).isEmpty()).forEach(table.jobs::forget);
        if (!errors.isEmpty()) {
            throw errors.get(0);
        }
    }

    private void poll(Routes routes, String connection, List<JobRow> open, Instant now) {
        PollStatus last =
                table.polls.get(connection).orElse(new PollStatus(now, null, Map.of(), List.of(), null, Map.of()));
        if (last.failure() != null && now.isBefore(last.failure().retryAt())) {
            return;
        }
        List<ConnectorSettings> pools = Lists.map(routes.using(connection), Routes.Route::connector);
        Map<String, JobRow> known = new HashMap<>();
        Lists.filter(open, row -> row.connection().equals(connection))
                .forEach(row -> known.put(row.job().id(), row));
        try {
            PollResult result = systems.of(pools.get(0))
                    .poll(pools, Lists.map(known.values(), JobRow::job), last.succeededAt(), last.cursor());
            if (systems.of(pools.get(0)).assignsJobs() && result.cursor() != null) {
                table.cursors.put(connection, new ConnectorTable.Cursor(result.cursor()));
            }
            String cursor = store(result.jobs(), routes, connection, known, now) ? result.cursor() : last.cursor();
            Map<String, String> refusals = refusals(routes.using(connection));
            boolean troubled = !refusals.isEmpty() || !result.warnings().isEmpty();
            table.polls.put(
                    connection,
                    new PollStatus(
                            now,
                            null,
                            refusals,
                            result.warnings(),
                            cursor,
                            checkOnePool(routes, connection, last.checks(), troubled, now)));
        } catch (CiException e) {
            table.polls.put(
                    connection,
                    new PollStatus(
                            last.succeededAt(),
                            CiFailure.of(e, now),
                            Map.of(),
                            last.warnings(),
                            last.cursor(),
                            e.needsConnect() ? Map.of() : last.checks()));
        }
    }

    /**
     * Stores the jobs, and is false if time ran out before one that a plan needs. Unknown jobs that have already ended
     * are only history, so they come last.
     */
    private boolean store(List<CiJob> news, Routes routes, String connection, Map<String, JobRow> known, Instant now) {
        Instant deadline = clock.get().plus(STORING_TIME);
        Function<CiJob, Boolean> endedUnseen =
                job -> job.status() == CiJob.Status.COMPLETED && !known.containsKey(job.id());
        for (CiJob job : news.stream()
                .filter(each -> known.containsKey(each.id()) || routes.concerns(connection, each))
                .sorted(comparing(endedUnseen))
                .toList()) {
            if (!clock.get().isBefore(deadline)) {
                return endedUnseen.apply(job);
            }
            table.jobs.recordPoll(new JobRow(connection, job), known.get(job.id()), routes, now);
        }
        return true;
    }

    /** Checks the CI system's settings for the pool that has waited longest, if one is due. A check takes about six calls. */
    private Map<String, SettingsCheck> checkOnePool(
            Routes routes, String connection, Map<String, SettingsCheck> last, boolean troubled, Instant now) {
        Map<String, SettingsCheck> checks = new HashMap<>(last);
        checks.values().removeIf(check -> check.configVersion() != configVersion);
        Function<Routes.Route, Instant> due = route -> {
            SettingsCheck check = checks.get(route.pool());
            return check == null
                    ? Instant.MIN
                    : check.at().plus(troubled || !check.problems().isEmpty() ? CHECK_IN_TROUBLE_EVERY : CHECK_EVERY);
        };
        routes.using(connection).stream()
                .min(comparing(due))
                .filter(route -> !now.isBefore(due.apply(route)))
                .ifPresent(route -> checks.put(
                        route.pool(),
                        new SettingsCheck(
                                now,
                                configVersion,
                                systems.of(route.connector())
                                        .problems(route.connector(), routes.endpoint() + "/" + connection))));
        return checks;
    }

    private Map<String, String> refusals(List<Routes.Route> routes) {
        Map<String, String> refusals = new HashMap<>();
        for (Routes.Route route : routes) {
            try {
                systems.of(route.connector()).checkPool(route.connector());
            } catch (CiException e) {
                if (!CiFailure.of(e, clock.get()).briefLimit()) {
                    refusals.put(route.pool(), String.valueOf(e.getMessage()));
                }
                if (e.publicCode()) {
                    table.renewRunners(route.pool(), clock.get());
                }
            }
        }
        return refusals;
    }
}

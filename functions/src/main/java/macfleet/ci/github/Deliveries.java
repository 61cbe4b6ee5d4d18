package macfleet.ci.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.ci.ApiReply;
import macfleet.ci.CiException;
import macfleet.ci.JsonFields;
import macfleet.model.CiJob;
import macfleet.model.CiWarning;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Reads the events that did not reach the stack from the App's list of deliveries, since GitHub never sends one twice.
 * These calls are the App's own, so they leave the installation's rate limit to the runners.
 */
record Deliveries(GitHubApi api, Supplier<GitHubApp> app, Supplier<Instant> now) {
    /** The most calls for each poll, which makes 4,800 an hour. */
    static final int CALLS = 80;

    /** A poll lists the last three minutes, which at 6,000 jobs an hour is ten pages. A burst makes more. */
    private static final int PAGES = 20;

    /** A delivery can be listed some time after it was made. */
    private static final Duration OVERLAP = Duration.ofMinutes(2);

    /** Older deliveries are not read, since one may describe as queued a job that has long since run. */
    private static final Duration OLDEST = Duration.ofMinutes(15);

    /** This many failed deliveries in a row raise a warning. One job makes three events. */
    private static final int FAILURES_IN_A_ROW = 3;

    /**
     * Every failed delivery before {@code since} has been read. {@code read} has the ids of the later ones that have
     * been read too.
     */
    record Position(Instant since, Set<String> read) {
        static Position startingAt(Instant now) {
            return new Position(now.minus(OVERLAP), Set.of());
        }
    }

    /**
     * What one poll learned from the list.
     *
     * @param gap whether there may be jobs of which no event has been read
     * @param newest the time of the last delivery
     */
    record Outcome(Position position, boolean gap, Instant newest, List<CiWarning> warnings) {}

    /** A delivery that timed out or could not connect has the status code 0. */
    static boolean failed(JsonNode delivery) {
        return delivery.path("status_code").asInt() / 100 != 2;
    }

    static boolean ofJob(JsonNode delivery) {
        return delivery.path("event").asText().equals("workflow_job");
    }

    /** How a delivery failed, and what to do. */
    static String failure(JsonNode delivery) {
        int code = delivery.path("status_code").asInt();
        return code + " " + Formats.quoted(delivery.path("status").asText()) + ". "
                + (code == 401 || code == 403
                        ? "The webhook's secret may differ from the stack's: run macfleet connect github again."
                        : "See Advanced in the App's settings, and the webhook function's log.");
    }

    ApiReply page(String query) {
        return api.asApp(app.get(), "GET", "/app/hook/deliveries?" + query, null);
    }

    /** Throws if the list cannot be read. */
    Outcome read(Position position, JobNews news, Instant deadline) {
        Instant start = now.get();
        Instant since = ObjectUtils.max(position.since(), start.minus(OLDEST));
        List<JsonNode> listed = new ArrayList<>();
        Optional<String> query = Optional.of("per_page=100");
        int pages = 0;
        do {
            ApiReply reply = page(query.get());
            listed.addAll(reply.items(""));
            query = listed.isEmpty() || time(listed.get(listed.size() - 1)).isBefore(since)
                    ? Optional.empty()
                    : reply.nextQuery();
        } while (++pages < PAGES && query.isPresent() && now.get().isBefore(deadline));

        List<JsonNode> recent =
                Lists.takeWhile(listed, delivery -> !time(delivery).isBefore(since));
        List<JsonNode> lost = Lists.filter(recent, delivery -> failed(delivery) && ofJob(delivery));
        List<JsonNode> unread = new ArrayList<>(lost);
        unread.removeIf(delivery -> position.read().contains(id(delivery)));
        Collections.reverse(unread);
        boolean allRead = readPayloads(unread, CALLS - pages, news, deadline);

        Instant next = ObjectUtils.min(start.minus(OVERLAP), unread.isEmpty() ? start : time(unread.get(0)));
        Set<String> read = new TreeSet<>();
        Lists.filter(lost, delivery -> !time(delivery).isBefore(next)).forEach(delivery -> read.add(id(delivery)));
        unread.forEach(delivery -> read.remove(id(delivery)));
        // After an event such as installation.unsuspend or installation_repositories.added, there may be queued jobs
        // that sent no webhook.
        boolean accessChanged = Lists.anyMatch(
                recent, delivery -> delivery.path("event").asText().startsWith("installation"));
        return new Outcome(
                new Position(next, read),
                !allRead || accessChanged || query.isPresent() || since.isAfter(position.since()),
                listed.isEmpty() ? Instant.EPOCH : time(listed.get(0)),
                warnings(listed));
    }

    /** Takes each delivery that it has dealt with out of {@code unread}, oldest first. False if a payload is still missing. */
    private boolean readPayloads(List<JsonNode> unread, int calls, JobNews news, Instant deadline) {
        if (unread.size() > calls) {
            // A job's first and last events matter most. A recheck finds that it has started.
            unread.removeIf(delivery -> delivery.path("action").asText().equals("in_progress"));
        }
        boolean complete = true;
        try {
            for (int made = 0; made < calls && !unread.isEmpty() && now.get().isBefore(deadline); made++) {
                ApiReply reply = api.asApp(app.get(), "GET", "/app/hook/deliveries/" + id(unread.get(0)), null);
                if (reply.serverError()) {
                    return false;
                }
                Optional<CiJob> job = reply.ok()
                        ? WorkflowJobEvents.event(reply.json().at("/request/payload"), now.get())
                        : Optional.empty();
                job.ifPresent(news::addEvent);
                complete &= job.isPresent();
                unread.remove(0);
            }
        } catch (CiException e) {
            return false;
        }
        return complete && unread.isEmpty();
    }

    private static List<CiWarning> warnings(List<JsonNode> newestFirst) {
        List<JsonNode> failures = Lists.filter(Lists.takeWhile(newestFirst, Deliveries::failed), Deliveries::ofJob);
        return failures.size() < FAILURES_IN_A_ROW
                ? List.of()
                : List.of(new CiWarning(
                        CiWarning.Kind.WEBHOOKS_FAILING,
                        "GitHub's job events do not reach the stack, so jobs are found a minute or more late, through the API. The latest failed with "
                                + failure(failures.get(0))));
    }

    private static String id(JsonNode delivery) {
        return JsonFields.required(delivery, "id");
    }

    private static Instant time(JsonNode delivery) {
        return Objects.requireNonNullElse(JsonFields.time(delivery, "delivered_at"), Instant.EPOCH);
    }
}

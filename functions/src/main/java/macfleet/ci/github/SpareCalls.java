package macfleet.ci.github;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.ci.ApiReply;
import macfleet.ci.CiException;
import org.apache.commons.lang3.StringUtils;

/**
 * One poll's reads as the App's installation. They use only the part of the rate limit that runners do not need, and
 * one failed read does not stop the others.
 */
final class SpareCalls {
    /**
     * The calls a minute that are kept for runners: one to check or remove each, at 50,000 jobs a day. Creating a
     * runner counts against a separate limit.
     */
    private static final int RESERVED_A_MINUTE = 35;

    private static final int MOST_FAILURES = 3;
    private static final int MOST_REFUSALS = 10;

    /** GitHub's answer to a read of a repository that it does not let the App see. */
    record Refusal(String text, Instant at) {}

    private final Installation installation;
    private final List<GitHubSettings> pools;
    private final Supplier<Instant> now;
    private final Instant deadline;
    private final Map<String, Refusal> refusals;
    private final List<CiException> failures = new ArrayList<>();
    private long spare = Long.MAX_VALUE;
    private int made;
    private boolean answered;

    /** {@code pools} are the connection's. {@code refusals} are those of earlier polls, by repository. */
    SpareCalls(
            Installation installation,
            List<GitHubSettings> pools,
            Map<String, Refusal> refusals,
            Supplier<Instant> now,
            Instant deadline) {
        this.installation = installation;
        this.pools = pools;
        this.refusals = new TreeMap<>(refusals);
        this.now = now;
        this.deadline = deadline;
    }

    int made() {
        return made;
    }

    /** Whether there is time and rate for another call, and fewer than {@code total} have been made. */
    boolean allow(int total) {
        return made < total
                && spare > 0
                && failures.size() < MOST_FAILURES
                && now.get().isBefore(deadline);
    }

    /**
     * Reads a path of a repository, or of none if {@code project} is empty.
     *
     * @return what {@code reader} makes of a success or of a 4xx. Empty after a transient failure, such as a 502
     */
    <T> Optional<T> get(String project, String path, Function<ApiReply, T> reader) {
        made++;
        try {
            ApiReply reply = installation.get(pools.get(0), scope(project), path);
            long secondsToReset = Math.max(
                    0, reply.number("x-ratelimit-reset").orElse(0) - now.get().getEpochSecond());
            reply.number("x-ratelimit-remaining")
                    .ifPresent(left -> spare = left - secondsToReset * RESERVED_A_MINUTE / 60);
            if (!reply.ok() && (project.isEmpty() || reply.status() / 100 != 4)) {
                throw reply.failure();
            }
            if (reply.ok() || gone(reply)) {
                refusals.remove(project);
            } else if (refusals.size() < MOST_REFUSALS || refusals.containsKey(project)) {
                refusals.put(project, new Refusal(reply.describe(), now.get()));
            }
            T value = reader.apply(reply);
            answered = true;
            return Optional.of(value);
        } catch (CiException e) {
            failures.add(e);
            if (e.retryAt() != null) {
                spare = 0;
            }
            return Optional.empty();
        }
    }

    /** Unless a pool serves the whole organization, each repository has a token of its own. */
    private TokenScope scope(String project) {
        if (Lists.anyMatch(pools, pool -> pool.repository() == null)) {
            return TokenScope.readJobs(null);
        }
        return project.isEmpty()
                ? TokenScope.LIST_REPOSITORIES
                : TokenScope.readJobs(StringUtils.substringAfter(project, "/"));
    }

    static boolean gone(ApiReply reply) {
        return reply.status() == 404 || reply.status() == 410;
    }

    /** The first failure, if no call had an answer. */
    Optional<CiException> totalFailure() {
        return Lists.first(failures, failure -> !answered);
    }

    /**
     * The refusals to remember. One is forgotten once its repository has been read, or a full scan has not been refused
     * it again.
     */
    Map<String, Refusal> refusalsSince(Instant lastFullScan) {
        refusals.values().removeIf(refusal -> refusal.at().isBefore(lastFullScan));
        return refusals;
    }

    /** One sentence or two for each kind of trouble. */
    List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (!refusals.isEmpty()) {
            problems.add("The jobs of " + Formats.quoted(String.join(", ", refusals.keySet()))
                    + " cannot be read, so only webhooks tell of them. "
                    + refusals.values().iterator().next().text()
                    + " Check the App's access to the repository, and any IP allow list.");
        }
        if (!failures.isEmpty()) {
            problems.add("Some jobs could not be read. " + failures.get(0).getMessage());
        }
        return problems;
    }
}

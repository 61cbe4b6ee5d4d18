package macfleet.ci.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.ci.JsonFields;

/**
 * Finds the jobs for which no event arrived, by listing each repository's unfinished runs. GitHub has no such list for
 * an organization, so a scan can take many polls, and each goes on where the last one stopped.
 */
record RunScan(List<GitHubSettings> pools, SpareCalls calls, RunJobs runs) {
    /** The scan's calls in each poll, after events may have been missed. */
    static final int CALLS_AFTER_GAP = 40;

    private static final int ROUTINE_CALLS = 10;
    private static final Duration ROUTINE_EVERY = Duration.ofMinutes(15);

    /** A run with a queued job can have any of these statuses, depending on its other jobs. */
    private static final List<String> UNFINISHED = List.of("queued", "in_progress", "pending", "waiting");

    /**
     * How far the scans have come.
     *
     * @param left what the present scan has still to read, in order; empty between scans
     * @param startedAt when the present scan, or else the last, began
     * @param flawed whether the scan has skipped a page because of a transient failure
     * @param coveredUntil when the last scan that skipped no such page began
     */
    record Position(List<ListPage> left, Instant startedAt, boolean flawed, Instant coveredUntil) {
        static final Position NEVER = new Position(List.of(), Instant.EPOCH, false, Instant.EPOCH);
    }

    /** {@code gapAt} is the last time at which events may have been missed. */
    Position advance(Position from, Instant gapAt, Instant now) {
        boolean afterGap = gapAt.isAfter(from.coveredUntil());
        if (!from.left().isEmpty()) {
            return read(from, afterGap);
        }
        return afterGap || !now.isBefore(from.startedAt().plus(ROUTINE_EVERY))
                ? read(new Position(List.of(ListPage.REPOSITORIES), now, false, from.coveredUntil()), afterGap)
                : from;
    }

    private Position read(Position from, boolean afterGap) {
        int total = calls.made() + (afterGap ? CALLS_AFTER_GAP : ROUTINE_CALLS);
        List<ListPage> left = new ArrayList<>(from.left());
        boolean flawed = from.flawed();
        while (!left.isEmpty() && calls.allow(total)) {
            ListPage page = left.remove(0);
            Optional<List<ListPage>> more = read(page);
            if (more.isEmpty() && page.kind() == ListPage.Kind.REPOSITORIES) {
                left.add(0, page);
                break;
            }
            // One repository that keeps failing must not hold up the others.
            flawed |= more.isEmpty();
            left.addAll(0, more.orElse(List.of()));
        }
        return new Position(
                left, from.startedAt(), flawed, left.isEmpty() && !flawed ? from.startedAt() : from.coveredUntil());
    }

    /** Reads a page, and returns the further pages that it leads to. Empty after a transient failure. */
    private Optional<List<ListPage>> read(ListPage page) {
        return switch (page.kind()) {
            case REPOSITORIES -> list(page, "repositories", this::repositories);
            case REPOSITORY -> Optional.of(Lists.map(UNFINISHED, page::runs));
            case RUNS ->
                list(
                        page,
                        "workflow_runs",
                        items -> items.map(run -> ListPage.jobsOfRun(
                                page.project(),
                                page.publicProject(),
                                run.path("id").asLong())));
            case JOBS -> runs.readAll(page).map(jobs -> List.of());
        };
    }

    private Optional<List<ListPage>> list(
            ListPage page, String field, Function<Stream<JsonNode>, Stream<ListPage>> pages) {
        return calls.get(
                page.project(),
                page.path(),
                reply -> reply.ok()
                        ? Stream.concat(pages.apply(reply.items(field).stream()), page.next(reply).stream())
                                .toList()
                        : List.of());
    }

    /** The repositories to scan. The most recently pushed come first, since they are the likeliest to have runs. */
    private Stream<ListPage> repositories(Stream<JsonNode> repositories) {
        return repositories
                .filter(each -> !each.path("archived").asBoolean()
                        && served(each.path("name").asText()))
                .sorted(Comparator.comparing(
                                (JsonNode each) -> each.path("pushed_at").asText(""))
                        .reversed())
                .map(each -> new ListPage(
                        ListPage.Kind.REPOSITORY,
                        JsonFields.required(each, "full_name"),
                        !each.path("private").asBoolean(false),
                        ""));
    }

    private boolean served(String repository) {
        return Lists.anyMatch(
                pools, pool -> pool.repository() == null || repository.equalsIgnoreCase(pool.repository()));
    }
}

package macfleet.ci.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import macfleet.model.CiJob;

/**
 * Lists the jobs of runs, and keeps watch on each run that has a {@code pending} job. The API may show a job that way while {@code
 * max-parallel} or a concurrency group holds it, and GitHub sends no event when its turn comes.
 */
final class RunJobs {
    private static final int MOST_WATCHED = 200;

    private final SpareCalls calls;
    private final JobNews news;
    private final Set<ListPage> watched;

    RunJobs(SpareCalls calls, JobNews news, List<ListPage> watched) {
        this.calls = calls;
        this.news = news;
        this.watched = new LinkedHashSet<>(watched);
    }

    /** The run that has waited longest for a read comes first. */
    List<ListPage> watched() {
        return List.copyOf(watched).subList(0, Math.min(watched.size(), MOST_WATCHED));
    }

    void readWatched(int mostCalls) {
        int total = calls.made() + mostCalls;
        for (ListPage page : watched()) {
            if (calls.allow(total)) {
                readAll(page);
            }
        }
    }

    /** A run has few pages, since a matrix has at most 256 jobs. Empty if one failed for a reason that may pass. */
    Optional<List<CiJob>> readAll(ListPage first) {
        List<JsonNode> jobs = new ArrayList<>();
        Optional<ListPage> page = Optional.of(first);
        while (page.isPresent()) {
            ListPage current = page.get();
            Optional<Optional<ListPage>> next = calls.get(current.project(), current.path(), reply -> {
                jobs.addAll(reply.ok() ? reply.items("jobs") : List.of());
                return current.next(reply);
            });
            if (next.isEmpty()) {
                if (watched.remove(first)) {
                    watched.add(first);
                }
                return Optional.empty();
            }
            page = next.get();
        }
        watched.remove(first);
        List<CiJob> read = new ArrayList<>();
        for (JsonNode json : jobs) {
            WorkflowJobEvents.job(json, first.project(), first.publicProject()).ifPresent(job -> {
                read.add(job);
                news.addRead(job);
                if (pending(json) && news.matters(job)) {
                    watched.add(first);
                }
            });
        }
        return Optional.of(read);
    }

    static boolean pending(JsonNode job) {
        return job.path("status").asText().equals("pending");
    }
}

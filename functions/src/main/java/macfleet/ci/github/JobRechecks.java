package macfleet.ci.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import macfleet.Lists;
import macfleet.ci.ApiReply;
import macfleet.ci.JsonFields;
import macfleet.model.CiJob;
import macfleet.model.CiJob.Status;

/** Asks the API about open jobs, one by one. Which ones depends only on the jobs and the time. */
record JobRechecks(SpareCalls calls, RunJobs runs, JobNews news, Instant now) {
    static final int CALLS = 20;

    private static final Duration QUIET = Duration.ofMinutes(2);

    /** For a job that has been open this long, its workflow run is read too, in case the run has ended. */
    private static final Duration OLD = Duration.ofMinutes(15);

    /** Reads the jobs that an event has just said are waiting, since they may be queued. */
    void confirmWaiting() {
        read(news::unconfirmed);
    }

    /** Reads the jobs that have had no event for a while, in case one was lost. */
    void recheckQuiet(Instant lastPoll) {
        read(job -> age(job).compareTo(QUIET) >= 0 && period(job, now) != period(job, lastPoll));
    }

    /** Shuffled, so that each job gets its turn when more are due than can be read. */
    private void read(Predicate<CiJob> isDue) {
        int total = calls.made() + CALLS;
        List<CiJob> due = new ArrayList<>(Lists.filter(news.open(), isDue));
        Collections.shuffle(due, new Random(now.getEpochSecond()));
        for (CiJob job : due) {
            if (calls.allow(total) && !news.wasRead(job)) {
                calls.get(
                                job.project(),
                                GitHubApi.repository(job.project()) + "/actions/jobs/" + job.id(),
                                reply -> current(job, reply))
                        .ifPresent(news::addRead);
            }
        }
    }

    /**
     * The number of the period that {@code time} falls in. A job is rechecked once in each period. A queued job's
     * periods are the shortest, since machines are bought for it.
     */
    private long period(CiJob job, Instant time) {
        int minutes =
                job.status() == Status.QUEUED ? 2 : job.status() == Status.RUNNING || age(job).toHours() < 1 ? 5 : 15;
        return Math.floorDiv(time.getEpochSecond() / 60 + job.id().hashCode(), minutes);
    }

    private CiJob current(CiJob job, ApiReply reply) {
        if (!reply.ok()) {
            return SpareCalls.gone(reply) || pastLimit(job, job.queuedAt()) ? job.endedAt(now) : job;
        }
        JsonNode json = reply.json();
        CiJob current = WorkflowJobEvents.job(json, job.project(), job.publicProject())
                .orElseThrow(() -> reply.failure("The answer is not a job."));
        long run = json.path("run_id").asLong();
        if (RunJobs.pending(json)) {
            // Listing the run's jobs covers a whole matrix in one call.
            runs.readAll(ListPage.jobsOfRun(job.project(), job.publicProject(), run));
        }
        boolean abandoned = current.status() != Status.COMPLETED
                && age(current).compareTo(OLD) >= 0
                && calls.get(
                                job.project(),
                                GitHubApi.repository(job.project()) + "/actions/runs/" + run,
                                answer -> answer.ok() && abandoned(current, run, answer.json()))
                        .orElse(false);
        return abandoned ? current.endedAt(now) : current;
    }

    /** GitHub leaves some jobs open after their run has ended, or past its own time limit for their status. */
    private boolean abandoned(CiJob job, long runId, JsonNode run) {
        // A job may have waited days for its approval, so its time in the queue counts from the run's last change.
        return run.path("status").asText().equals("completed")
                || (pastLimit(job, Objects.requireNonNullElse(JsonFields.time(run, "updated_at"), job.queuedAt()))
                        && !awaitsItsTurn(job, runId));
    }

    /** In a matrix with {@code max-parallel}, a job may stay queued for as long as others of its run go on ending. */
    private boolean awaitsItsTurn(CiJob job, long runId) {
        return job.status() == Status.QUEUED
                && runs.readAll(ListPage.jobsOfRun(job.project(), job.publicProject(), runId))
                        .map(all -> all.stream()
                                .map(CiJob::finishedAt)
                                .filter(Objects::nonNull)
                                .anyMatch(ended -> !pastLimit(job, ended)))
                        .orElse(true);
    }

    private boolean pastLimit(CiJob job, Instant queuedSince) {
        return switch (job.status()) {
            case QUEUED -> Duration.between(queuedSince, now).toDays() >= 2;
            case RUNNING -> age(job).toDays() >= 5;
            case WAITING, COMPLETED -> age(job).toDays() >= 35;
        };
    }

    private Duration age(CiJob job) {
        return Duration.between(Objects.requireNonNullElse(job.startedAt(), job.queuedAt()), now);
    }
}

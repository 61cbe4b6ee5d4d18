package macfleet.ci;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import macfleet.config.ConnectorSettings;
import macfleet.model.CiJob;
import org.jspecify.annotations.Nullable;

/** One connection to a CI system. Every method may throw a {@link CiException}. */
public interface CiSystem<S extends ConnectorSettings> {
    /**
     * The jobs that are new or have changed. It is called once a minute, and makes a bounded number of calls.
     *
     * @param open the jobs that are known and not completed
     * @param lastPoll when this last succeeded
     * @param cursor the last {@link PollResult#cursor} that was stored, or null
     * @throws CiException only if the CI system cannot be read at all. Anything less is a warning
     */
    PollResult poll(List<S> pools, List<CiJob> open, Instant lastPoll, @Nullable String cursor);

    /** Throws if the pool would be refused runners, so that no machine is bought for it. A success is cached for minutes. */
    void checkPool(S pool);

    /** The API that the pool's runners call, which each new machine checks that it can reach. It makes no call. */
    String runnersUrl(S pool);

    /** Registers a runner that takes one job. */
    RunnerCredential createRunner(S pool, String name);

    /** The CI system's limit on calls to {@link #createRunner}, if a burst of machines can reach it. It makes no call. */
    default Optional<RateLimit> createRunnerLimit(S pool) {
        return Optional.empty();
    }

    /**
     * What a machine downloads to start a runner. It is cached. {@code platform} is {@code osx} or {@code linux}, a dash, and {@code arm64} or {@code x64}.
     */
    RunnerArchive runnerArchive(S pool, String platform);

    /** Whether macfleet chooses each runner's job, with {@link #assignJob}. Otherwise a runner listens, and the CI system chooses. */
    default boolean assignsJobs() {
        return false;
    }

    /**
     * Reserves the next job that fits a ready runner, if there is one. A runner that has already had a job's token can
     * only get a token for that same job.
     */
    default Optional<JobToken> assignJob(S pool, RunnerId runner) {
        return Optional.empty();
    }

    /** The CI system's limit on calls to {@link #removeRunner} for idle runners, if a large scale-in can reach it. It makes no call. */
    default Optional<RateLimit> removeRunnerLimit(S pool) {
        return Optional.empty();
    }

    /** The CI system's limit on calls to {@link #assignJob}. It makes no call. */
    default Optional<RateLimit> assignJobLimit(S pool) {
        return Optional.empty();
    }

    /**
     * Whether the last answers showed a rate limit nearly used up, so that optional calls should wait. It makes no
     * call.
     */
    default boolean nearRateLimit() {
        return false;
    }

    RunnerPresence presence(S pool, RunnerId runner);

    /** Has the CI system give the runner no new job. */
    RunnerRemoval removeRunner(S pool, RunnerId runner);

    /**
     * Whether the CI system confirms that the runner has no job and will get none. Its processes may then be killed, so
     * in any doubt this is false.
     */
    boolean hasEnded(S pool, RunnerId runner);

    /** Reads a finished job again. Empty unless a push or a schedule started it, on a commit of its own project's default branch. */
    Optional<CiJob> onDefaultBranch(S pool, CiJob job);

    /** What would stop the pool's jobs from running, each with its fix. It changes nothing. */
    List<String> problems(S pool, String webhookUrl);
}

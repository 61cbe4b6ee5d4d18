package macfleet.connector.runners;

import java.time.Instant;
import java.util.Optional;
import java.util.function.BiConsumer;
import macfleet.ci.CiSystem;
import macfleet.ci.JobToken;
import macfleet.config.ConnectorSettings;
import macfleet.connector.RateLimiter;
import macfleet.state.Decision;
import macfleet.state.Reason;
import macfleet.state.runner.IssuedRunner;
import macfleet.state.runner.SlotRecord;

/** Answers a wanted, idle runner of a system that {@link CiSystem#assignsJobs}: once it is ready, with one job's token. */
record JobHandover(
        CiSystem<ConnectorSettings> system, RateLimiter limiter, String pool, BiConsumer<String, Decision> log) {
    /** Empty if the runner will never start a job, and so should be removed. */
    Optional<ReplyAndRecord> answer(IssuedRunner runner, AgentRequest request, SlotRecord report) {
        if (!runner.id().id().isEmpty()) {
            // Version 0.1.0 started it with an agent token, so it would take any job of its queue.
            return Optional.empty();
        }
        if (!request.ready()) {
            // The runner is still being prepared, or is acquiring its job.
            return Optional.of(new ReplyAndRecord(
                    AgentReply.WAIT_BRIEFLY,
                    runner.checkDue(report.at()) ? report.with(runner.checked(false, report.at())) : report));
        }
        // Being ready does not clear a machine whose runners keep failing once they have a job's token.
        IssuedRunner checked = runner.checked(request.problem(report.at()).isEmpty(), report.at());
        Optional<Instant> retryAt =
                system.assignJobLimit(runner.settings()).flatMap(limit -> limiter.acquireOrRetryAt(limit, report.at()));
        if (retryAt.isPresent()) {
            // The runner has not looked for a job. If it counted as online and idle, the queued jobs would seem to be
            // held back by the CI system.
            return Optional.of(new ReplyAndRecord(
                    AgentReply.retryAt(retryAt.get(), runner.id().name(), report.at()), report));
        }
        Optional<JobToken> token = system.assignJob(runner.settings(), runner.id());
        if (token.isPresent()) {
            log.accept(
                    pool,
                    new Decision(
                            Reason.RUNNER_ISSUED, "The runner " + runner.id().name() + " is given " + token.get()));
            return Optional.of(new ReplyAndRecord(
                    AgentReply.job(token.get()),
                    report.with(checked.withJob(token.get().job()))));
        }
        return runner.id().job() == null
                ? Optional.of(new ReplyAndRecord(AgentReply.WAIT_FOR_JOB, report.with(checked)))
                : Optional.empty();
    }
}

package macfleet.connector.runners;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.function.BiConsumer;
import macfleet.aws.AgentScripts;
import macfleet.ci.CiException;
import macfleet.ci.CiSystem;
import macfleet.ci.RunnerArchive;
import macfleet.ci.RunnerCredential;
import macfleet.ci.RunnerId;
import macfleet.ci.RunnerRemoval;
import macfleet.config.ConnectorSettings;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorTable;
import macfleet.model.Fault;
import macfleet.model.Problem;
import macfleet.state.Decision;
import macfleet.state.Reason;
import macfleet.state.runner.AgentAccess;
import macfleet.state.runner.CiFailure;
import macfleet.state.runner.IssuedRunner;
import macfleet.state.runner.RunnerActivity;
import macfleet.state.runner.SlotRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives a machine or a VM slot one runner for one job. A job with root can send requests as its machine, so the next
 * runner is issued only once the CI system says that the last is gone. The slot is locked before each call to the CI
 * system that such a job can cause. Otherwise overlapping requests would overwrite the record that limits those calls,
 * and use up the CI system's rate limit for every pool.
 */
record RunnerIssuer(
        ConnectorTable table, CiSystems systems, AgentAccess access, SlotItem item, BiConsumer<String, Decision> log) {
    /** Doubled for each failure in a row, so that a broken machine does not use up the CI system's rate limit. */
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(10);

    private static final int MOST_DOUBLINGS = 6;

    /** EC2's minimum charge for an instance. */
    private static final Duration BILLED_AT_LEAST = Duration.ofMinutes(1);

    /**
     * Near a rate limit, the check that a one-job machine's new runner is online is put off for this long. In a pool
     * that busy, most runners get a job sooner.
     */
    private static final Duration FIRST_CHECK_CAN_WAIT = Duration.ofMinutes(5);

    /**
     * {@code wanted} is the settings that the slot's runner should have, or null for no runner. A runner with other
     * settings is removed.
     */
    ReplyAndRecord answer(AgentRequest request, @Nullable ConnectorSettings wanted, SlotRecord report) {
        if (request.runner() != RunnerActivity.NONE && item.endConfirmed()) {
            return new ReplyAndRecord(AgentReply.KILL, report);
        }
        try {
            return switch (request.runner()) {
                case NONE -> withoutRunner(request, wanted, report);
                case LISTENING -> listening(request, wanted, report);
                case BUSY ->
                    new ReplyAndRecord(
                            AgentReply.WAIT,
                            report.runner() == null || report.runner().busySince() != null
                                    ? report
                                    : report.with(report.runner().busy(report.at())));
            };
        } catch (CiException e) {
            return failed(report, e);
        }
    }

    private ReplyAndRecord withoutRunner(AgentRequest request, @Nullable ConnectorSettings wanted, SlotRecord before) {
        SlotRecord report = request.problem(before.at()).map(before::down).orElse(before);
        if (wanted == null) {
            return report.mayHaveForeignRunner()
                    ? new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report)
                    : access.powerOff() ? scaleIn(report) : new ReplyAndRecord(AgentReply.DRAIN, report);
        }
        // The machine was told to shut down and may be powering off, even if its scale-in has been cancelled since.
        if (report.shutdownAt() != null) {
            return shutDown(report);
        }
        if (request.unfit(report.at()).isPresent()) {
            return new ReplyAndRecord(AgentReply.WAIT, report);
        }
        IssuedRunner last = report.runner();
        boolean jobEnded = last != null && item.jobEnded();
        // A one-job machine that may have had a job shuts down. So does one whose pool has changed its `reuse` setting:
        // it may have run any number of jobs, or may still give sudo.
        if (last != null
                && report.oneJob(wanted)
                && (jobEnded
                        || last.mayHaveHadJob()
                        || item.startedJob(last)
                        || last.settings().jobs().oneJob() != wanted.jobs().oneJob())) {
            return shutDown(report);
        }
        if (!report.checks().allowJobs()) {
            boolean starting =
                    last == null && report.checks().preparing() && wanted.jobs().oneJob();
            return new ReplyAndRecord(starting ? waitAndDownload(request, wanted) : AgentReply.WAIT, report);
        }
        if (backingOff(report)) {
            return retry(report);
        }
        if (AgentScripts.grantsOtherRights(request.installId(), wanted.jobs())
                || (last != null && pausing(last, request, report.at()))) {
            return new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report);
        }
        // If a reused machine's pool has moved to another connection, the old runner is not removed: the stack may no
        // longer have those credentials.
        boolean gone = last == null
                || jobEnded
                || last.removed()
                || !(report.oneJob(wanted) || last.settings().connection().equals(wanted.connection()));
        if (!(gone || requireNonNull(last).mayTryRemoval(report.at())) || !item.lock(report)) {
            return new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report);
        }
        return gone ? issue(request, wanted, report) : replace(requireNonNull(last), request, wanted, report);
    }

    /** Lets a new machine download its runner during its setup and checks. */
    private AgentReply waitAndDownload(AgentRequest request, ConnectorSettings wanted) {
        try {
            return AgentReply.WAIT.with(systems.of(wanted).runnerArchive(wanted, request.platform()));
        } catch (CiException e) {
            // Issuing the runner will need the same call, and will record the failure.
            return AgentReply.WAIT;
        }
    }

    /**
     * Removes the slot's last runner, and issues the next. That runner ended without a job, or its job's "completed"
     * event has not arrived yet.
     */
    private ReplyAndRecord replace(
            IssuedRunner last, AgentRequest request, ConnectorSettings wanted, SlotRecord before) {
        // Not paced, so that a scale-in delays no job. Each of these removals follows a registration, which was paced.
        RunnerRemoval removal = systems.of(last.settings()).removeRunner(last.settings(), last.id());
        if (removal == RunnerRemoval.BUSY) {
            return new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, before.with(last.removalRefused(before.at())));
        }
        IssuedRunner removed = last.asRemoved(removal == RunnerRemoval.UNUSED);
        SlotRecord report = before.with(removed);
        if (report.oneJob(wanted) && removed.mayHaveHadJob()) {
            return shutDown(report);
        }
        return pausing(removed, request, report.at())
                ? new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report)
                : issue(request, wanted, report);
    }

    private ReplyAndRecord issue(AgentRequest request, ConnectorSettings wanted, SlotRecord report) {

        RunnerArchive archive;
        RunnerCredential credential;
        try {
            archive = systems.of(wanted).runnerArchive(wanted, request.platform());
            credential = registration()
                    .findPreregistered(item.name, report, access, wanted)
                    .orElseGet(() -> registration().register(item.name, wanted, report.at()));
        } catch (CiException e) {
            // Keep this report: it records that the last runner was removed unused, which the CI system says only once.
            return failed(report, e);
        }
        RunnerId runner = credential.runner();
        log.accept(
                access.pool(),
                new Decision(
                        Reason.RUNNER_ISSUED,
                        SlotRecord.machineId(item.name) + " slot "
                                + (request.slot() == null ? 0 : request.slot().slot()) + " is given the runner "
                                + runner.name() + ", id " + runner.id()));
        String cache = wanted.cacheId();
        AgentReply run = AgentReply.run(credential, archive);
        return new ReplyAndRecord(
                cache.isEmpty() ? run : run.with("cache", cache),
                report.with(IssuedRunner.of(runner, wanted, report.at())));
    }

    private ReplyAndRecord listening(AgentRequest request, @Nullable ConnectorSettings wanted, SlotRecord report) {
        IssuedRunner runner = report.runner();
        if (runner == null || runner.removed()) {
            return new ReplyAndRecord(runner == null ? AgentReply.STOP : AgentReply.STOP_REMOVED, report);
        }
        if (backingOff(report)) {
            return retry(report);
        }
        CiSystem<ConnectorSettings> system = systems.of(runner.settings());
        if (!runner.settings().equals(wanted)
                || !report.checks().allowJobs()
                || runner.offlineTooLong()
                || access.renews(runner)) {
            return remove(runner, report);
        }
        // Replace an idle runner that has an old cache. It was seen online with no job, so none was waiting for it.
        if (request.staleCache() && runner.online() && runner.id().job() == null) {
            return remove(runner, report);
        }
        if (system.assignsJobs()) {
            // Once the runner has had a job's token, that job may be the one sending this request, so limit its calls.
            if (runner.id().job() != null
                    && request.ready()
                    && !(runner.mayTryRemoval(report.at()) && item.lock(report))) {
                return new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report);
            }
            return new JobHandover(system, table.rateLimiter, access.pool(), log)
                    .answer(runner, request, report)
                    .orElseGet(() -> remove(runner, report));
        }
        // An idle one-job machine learns of its scale-in only by asking, so it asks often. A second of its time costs
        // as much as many requests.
        AgentReply idle = runner.settings().jobs().oneJob() ? AgentReply.WAIT_BRIEFLY : AgentReply.WAIT;
        boolean checkCanWait = runner.settings().jobs().oneJob()
                && report.at().isBefore(runner.issuedAt().plus(FIRST_CHECK_CAN_WAIT));
        if (!runner.checkDue(report.at()) || (checkCanWait && system.nearRateLimit()) || !item.lock(report)) {
            // A removal that waited for its rate limit is no longer wanted if the scale-in has been cancelled since.
            boolean limitEnded =
                    report.ciFailure() != null && report.ciFailure().briefLimit();
            return new ReplyAndRecord(
                    runner.online() ? idle : AgentReply.WAIT_BRIEFLY, limitEnded ? report.with(runner) : report);
        }
        return switch (system.presence(runner.settings(), runner.id())) {
            case ONLINE ->
                new ReplyAndRecord(
                        request.staleCache() ? AgentReply.WAIT_BRIEFLY : idle,
                        report.with(runner.checked(true, report.at())));
            case OFFLINE ->
                new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report.with(runner.checked(false, report.at())));
            case GONE -> new ReplyAndRecord(AgentReply.STOP_REMOVED, report.with(runner.asRemoved(false)));
        };
    }

    private ReplyAndRecord remove(IssuedRunner runner, SlotRecord report) {
        if (!runner.mayTryRemoval(report.at()) || !item.lock(report)) {
            return new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report);
        }
        RunnerRemoval removal = registration().remove(runner, report.at());
        if (removal == RunnerRemoval.BUSY) {
            return new ReplyAndRecord(AgentReply.WAIT_BRIEFLY, report.with(runner.removalRefused(report.at())));
        }
        SlotRecord removed = report.with(runner.asRemoved(removal == RunnerRemoval.UNUSED));
        return new ReplyAndRecord(
                AgentReply.STOP_REMOVED,
                runner.offlineTooLong()
                        ? removed.down(new Problem(
                                Fault.RUNNER_OFFLINE, "its runner is offline in the CI system", report.at()))
                        : removed);
    }

    private RunnerRegistration registration() {
        return new RunnerRegistration(table, systems);
    }

    /** Shuts a machine down, but not before the minute that EC2 bills anyway, in case it is needed again. */
    private ReplyAndRecord scaleIn(SlotRecord report) {
        return report.at().isBefore(access.since().plus(BILLED_AT_LEAST))
                ? new ReplyAndRecord(AgentReply.WAIT_FOR_CHANGE, report)
                : shutDown(report);
    }

    private static ReplyAndRecord shutDown(SlotRecord report) {
        return new ReplyAndRecord(AgentReply.SHUTDOWN, report.toldToShutDown());
    }

    private ReplyAndRecord failed(SlotRecord report, CiException error) {
        return retry(report.with(CiFailure.of(error, report.at())));
    }

    private ReplyAndRecord retry(SlotRecord report) {
        return new ReplyAndRecord(
                AgentReply.retryAt(requireNonNull(report.ciFailure()).retryAt(), item.name, report.at()), report);
    }

    /**
     * Whether to pause before the next runner. A runner that ended unused causes a pause even if the agent reports no
     * failure.
     */
    private static boolean pausing(IssuedRunner last, AgentRequest request, Instant now) {
        return (request.failures() > 0 || last.unused())
                && now.isBefore(last.issuedAt()
                        .plus(PAUSE_AFTER_FAILURE.multipliedBy(
                                1L << Math.max(0, Math.min(request.failures(), MOST_DOUBLINGS)))));
    }

    private static boolean backingOff(SlotRecord report) {
        return report.ciFailure() != null
                && report.at().isBefore(report.ciFailure().retryAt());
    }
}

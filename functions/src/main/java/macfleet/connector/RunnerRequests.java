package macfleet.connector;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import macfleet.ci.CiException;
import macfleet.ci.CiSystem;
import macfleet.ci.RunnerCredential;
import macfleet.config.ConnectorSettings;
import org.jspecify.annotations.Nullable;

/** Answers agents. A machine gets one runner for one job, and only while it has none and is not being drained. */
public record RunnerRequests(ConnectorTable table, CiSystems systems) {
    /** Doubled for each failure in a row, so that a broken machine does not use up the CI system's rate limit. */
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(10);

    private static final int MOST_DOUBLINGS = 6;

    private record Answer(AgentReply reply, RunnerReport report) {}

    public HttpReply answer(String machineId, String key, String body, Instant now) {
        Optional<AgentAccess> access =
                machineId.matches("i-[0-9a-f]{1,32}") ? table.access.get(machineId) : Optional.empty();
        if (access.isEmpty() || !access.get().accepts(key)) {
            return HttpReply.UNAUTHORIZED;
        }
        Optional<AgentRequest> request = AgentRequest.parse(body);
        if (request.isEmpty()) {
            return new HttpReply(400, "the body needs runner and platform");
        }

        ConnectorSettings wanted = access.get().draining()
                ? null
                : table.routes().givingRunnersTo(access.get().pool()).orElse(null);
        RunnerReport report =
                table.reports.get(machineId).orElse(RunnerReport.NONE).asked(request.get(), now);
        Answer answer;
        try {
            answer = switch (request.get().runner()) {
                case NONE -> withoutRunner(machineId, request.get(), wanted, report);
                case LISTENING -> listening(wanted, report);
                case BUSY ->
                    new Answer(
                            AgentReply.WAIT,
                            report.runner() == null
                                    ? report
                                    : report.with(report.runner().busy(now)));
            };
        } catch (CiException e) {
            answer = new Answer(AgentReply.WAIT_BRIEFLY, report.with(CiFailure.of(e, now)));
        }
        table.reports.put(machineId, answer.report());
        return new HttpReply(200, answer.reply().body());
    }

    private Answer withoutRunner(
            String machineId, AgentRequest request, @Nullable ConnectorSettings wanted, RunnerReport before) {
        RunnerReport report = request.problem().map(before::down).orElse(before);
        if (wanted == null) {
            return new Answer(report.mayHaveForeignRunner() ? AgentReply.WAIT_BRIEFLY : AgentReply.DRAIN, report);
        }
        if (request.unfit().isPresent()) {
            return new Answer(AgentReply.WAIT, report);
        }
        IssuedRunner last = report.runner();
        Instant now = report.at();
        if (backingOff(report)
                || (last != null
                        && request.failures() > 0
                        && now.isBefore(last.issuedAt()
                                .plus(PAUSE_AFTER_FAILURE.multipliedBy(
                                        1L << Math.min(request.failures(), MOST_DOUBLINGS)))))) {
            return new Answer(AgentReply.WAIT_BRIEFLY, report);
        }
        if (last != null
                && last.busySince() == null
                && !last.removed()
                && last.settings().connection().equals(wanted.connection())) {
            // The CI system removes a runner by itself only after a job.
            systems.of(last.settings()).removeRunner(last.settings(), last.id());
        }
        RunnerCredential credential = systems.of(wanted)
                .createRunner(
                        wanted,
                        machineId + "-" + Long.toString(now.toEpochMilli(), Character.MAX_RADIX),
                        request.platform());
        return new Answer(AgentReply.run(credential), report.with(IssuedRunner.of(credential.runner(), wanted, now)));
    }

    private Answer listening(@Nullable ConnectorSettings wanted, RunnerReport report) {
        IssuedRunner runner = report.runner();
        if (runner == null || runner.removed()) {
            return new Answer(AgentReply.STOP, report);
        }
        if (backingOff(report)) {
            return new Answer(AgentReply.WAIT_BRIEFLY, report);
        }
        CiSystem system = systems.of(runner.settings());
        if (!runner.settings().equals(wanted) || runner.offlineTooLong()) {
            if (!system.removeRunner(runner.settings(), runner.id())) {
                return new Answer(AgentReply.WAIT_BRIEFLY, report.with(runner));
            }
            RunnerReport removed = report.with(runner.asRemoved());
            return new Answer(AgentReply.STOP, runner.offlineTooLong() ? removed.down(RunnerReport.OFFLINE) : removed);
        }
        if (!runner.checkDue(report.at())) {
            return new Answer(runner.online() ? AgentReply.WAIT : AgentReply.WAIT_BRIEFLY, report);
        }
        IssuedRunner checked = runner.checked(system.online(runner.settings(), runner.id()), report.at());
        return new Answer(checked.online() ? AgentReply.WAIT : AgentReply.WAIT_BRIEFLY, report.with(checked));
    }

    private static boolean backingOff(RunnerReport report) {
        return report.ciFailure() != null
                && report.at().isBefore(report.ciFailure().retryAt());
    }
}

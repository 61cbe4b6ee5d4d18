package macfleet.connector;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import macfleet.Formats;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.model.CiJob;
import macfleet.model.CiStatus;
import macfleet.model.Machine;
import macfleet.model.RunnerStatus;
import org.jspecify.annotations.Nullable;

/** All that the connectors have stored about a stack's pools and machines, read at one time. */
public record ConnectorReadings(
        Routes routes,
        Map<String, PoolJobs> pools,
        Map<String, AgentAccess> access,
        Map<String, RunnerReport> reports) {
    /** An agent's first report comes within two minutes of its install. */
    private static final Duration FIRST_REPORT_WITHIN = Duration.ofMinutes(15);

    private static final List<RunnerStatus.State> NOTABLE = List.of(
            RunnerStatus.State.DOWN,
            RunnerStatus.State.BUSY,
            RunnerStatus.State.WAITING,
            RunnerStatus.State.IDLE,
            RunnerStatus.State.STARTING);
    private static final Comparator<RunnerStatus> MOST_NOTABLE =
            comparing((RunnerStatus status) -> NOTABLE.indexOf(status.state())).thenComparing(RunnerStatus::since);

    /** Makes no call unless one of the pools has a connector. */
    public static ConnectorReadings read(Supplier<ConnectorTable> table, List<PoolSettings> pools) {
        if (pools.stream().allMatch(pool -> pool.connector().isEmpty())) {
            return new ConnectorReadings(Routes.NONE, Map.of(), Map.of(), Map.of());
        }
        ConnectorTable items = table.get();
        return new ConnectorReadings(items.routes(), items.pools.all(), items.access.all(), items.reports.all());
    }

    public CiStatus status(PoolSettings pool) {
        return pool.connector().isEmpty() ? CiStatus.NONE : jobs(pool).status();
    }

    /** By machine id. It is empty for a pool with no connector. */
    public Map<String, RunnerStatus> runners(PoolSettings pool, List<Machine> machines, Instant now) {
        ConnectorSettings connector = pool.connector().orElse(null);
        if (connector == null) {
            return Map.of();
        }
        String agentId = AgentAccess.agentId(routes.endpoint(), connector);
        Map<String, RunnerStatus> statuses = new HashMap<>();
        for (Machine machine : machines) {
            AgentAccess granted = access.get(machine.id());
            statuses.put(
                    machine.id(),
                    granted == null
                            ? RunnerStatus.NO_AGENT
                            : machine(
                                    pool,
                                    machine.id(),
                                    granted,
                                    !granted.installed().equals(agentId),
                                    now));
        }
        return statuses;
    }

    private RunnerStatus machine(
            PoolSettings pool, String machineId, AgentAccess granted, boolean needsInstall, Instant now) {
        Map<String, CiJob> running = jobs(pool).running();
        RunnerStatus shown = runner(granted, needsInstall, reports.get(machineId), running.get(machineId), now);
        int wanted = AgentAccess.slots(pool.connector().orElseThrow());
        List<RunnerStatus.Slot> slots = new ArrayList<>();
        List<String> names = RunnerReport.names(machineId);
        boolean hasSlots = wanted > 0 || names.stream().skip(1).anyMatch(reports::containsKey);
        for (int slot = 0; hasSlots && slot < names.size(); slot++) {
            String name = names.get(slot);
            RunnerReport report = reports.get(name);
            RunnerStatus status = runner(granted, needsInstall, report, running.get(name), now);
            // A second slot that is being added or has been taken away matters only while it runs a job.
            if (slot == 0 || status.jobs() > 0 || (slot < wanted && !needsInstall && granted.install() == null)) {
                slots.add(new RunnerStatus.Slot(
                        status.state(),
                        status.since(),
                        report == null ? null : report.image(),
                        status.job(),
                        report != null && report.slot() != null && report.slot().vmLimit()));
                shown = Collections.min(List.of(shown, status), MOST_NOTABLE);
            }
        }
        return new RunnerStatus(
                shown.state(), shown.since(), shown.job(), shown.problem(), needsInstall, granted.draining(), slots);
    }

    private PoolJobs jobs(PoolSettings pool) {
        return pools.getOrDefault(pool.name(), PoolJobs.NONE);
    }

    private static RunnerStatus runner(
            AgentAccess access, boolean needsInstall, @Nullable RunnerReport report, @Nullable CiJob job, Instant now) {
        RunnerStatus.State state = RunnerStatus.State.DOWN;
        Instant since = now;
        String problem = null;
        if (report == null) {
            since = access.since().plus(FIRST_REPORT_WITHIN);
            if (now.isBefore(since)) {
                state = RunnerStatus.State.STARTING;
            } else {
                problem = "its agent has never reached the stack's endpoint";
            }
        } else if (report.silent(now)) {
            since = report.at().plus(RunnerReport.SILENT_AFTER);
            problem = "its agent has not reported since " + Formats.time(report.at());
        } else if (report.activity() == AgentRequest.Runner.BUSY) {
            state = RunnerStatus.State.BUSY;
            since = report.runner() == null
                    ? now
                    : requireNonNullElse(report.runner().busySince(), now);
        } else if (report.problem() != null) {
            since = report.problem().since();
            problem = report.problem().text();
        } else if (access.draining() || report.ciFailure() != null) {
            state = RunnerStatus.State.WAITING;
            problem = report.ciFailure() == null ? null : report.ciFailure().message();
        } else {
            state = report.worked() ? RunnerStatus.State.IDLE : RunnerStatus.State.STARTING;
        }
        return new RunnerStatus(
                state,
                since,
                state == RunnerStatus.State.BUSY ? job : null,
                problem,
                needsInstall,
                access.draining(),
                List.of());
    }
}

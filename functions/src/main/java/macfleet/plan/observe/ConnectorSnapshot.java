package macfleet.plan.observe;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import macfleet.model.CiJob;
import macfleet.model.CiWarning;
import macfleet.state.runner.AgentAccess;
import macfleet.state.runner.PoolJobs;
import macfleet.state.runner.RunnerEnd;
import macfleet.state.runner.SlotRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a connector has stored about one pool.
 *
 * @param jobs the queued and running jobs that count for the pool, oldest first
 * @param otherJobs the jobs on its runners that count for another pool, or for none
 * @param unrunnable the connection's queued and running jobs that no pool can run, oldest first. Each is given to the
 *     one pool whose labels come nearest
 * @param access by machine id
 * @param reports by {@link SlotRecord#name}
 * @param runnerEnds by {@link SlotRecord#name}
 * @param agentId what an agent that is up to date reports; null while none can be installed, as the agents' API is still being deployed
 * @param remembered as the last pass left it
 */
public record ConnectorSnapshot(
        List<CiJob> jobs,
        List<CiJob> otherJobs,
        List<CiJob> unrunnable,
        Map<String, AgentAccess> access,
        Map<String, SlotRecord> reports,
        Map<String, RunnerEnd> runnerEnds,
        @Nullable String agentId,
        Connection connection,
        PoolJobs remembered) {
    /** For a pool with no connector. */
    public static final ConnectorSnapshot NONE = new ConnectorSnapshot(
            List.of(), List.of(), List.of(), Map.of(), Map.of(), Map.of(), null, Connection.UNPOLLED, PoolJobs.NONE);

    /** Whether the machine's agent has reported that it is of the current version and configuration. */
    public boolean upToDate(String machineId) {
        SlotRecord report = reports.get(machineId);
        return report != null && agentId != null && agentId.equals(report.installId());
    }

    /** As if these machines had no slots. */
    public ConnectorSnapshot without(Set<String> machineIds) {
        Map<String, AgentAccess> others = new LinkedHashMap<>(access);
        others.keySet().removeAll(machineIds);
        return new ConnectorSnapshot(
                jobs, otherJobs, unrunnable, others, reports, runnerEnds, agentId, connection, remembered);
    }

    /**
     * What the last poll of the CI system found.
     *
     * @param polledAt when a poll last succeeded
     * @param failure why the CI system could not be read at all
     * @param needsConnect whether the poll failed because the credentials are missing or refused
     * @param refusal why the CI system would give the pool no runner
     * @param pools the pools that see the failure or warnings, in the config's order; empty if there are none
     */
    public record Connection(
            Instant polledAt,
            @Nullable String failure,
            boolean needsConnect,
            @Nullable String refusal,
            List<CiWarning> warnings,
            List<String> pools) {
        public static final Connection UNPOLLED = new Connection(
                Instant.EPOCH, "the CI system has not been polled yet", false, null, List.of(), List.of());
    }
}

package macfleet.plan.observe;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.model.Fault;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.model.Problem;
import macfleet.plan.repair.Breakdown;
import macfleet.state.HealthProbe;
import macfleet.state.LaunchSpec;
import macfleet.state.MachineRecord;
import macfleet.state.MachineRecords;
import macfleet.state.PoolState;
import org.jspecify.annotations.Nullable;

/**
 * A pool's machines, by phase.
 *
 * @param live all that have not been terminated
 * @param serving those that count as capacity: booting, ready, or having their agent restarted
 */
public record MachineInventory(
        List<PoolMachine> live, List<PoolMachine> serving, List<PoolMachine> ready, List<PoolMachine> draining) {
    public static final MachineInventory NONE = new MachineInventory(List.of(), List.of(), List.of(), List.of());

    static MachineInventory of(PoolSettings pool, PoolState state, Snapshot snapshot, AgentObserver agents) {
        Set<String> failedHosts = new HashSet<>();
        for (Host host : snapshot.hosts()) {
            if (host.state() == Host.State.FAILED) {
                failedHosts.add(host.id());
            }
        }
        List<PoolMachine> live = new ArrayList<>();
        for (Machine machine : snapshot.machines()) {
            MachineRecord record = requireNonNull(state.machines().byId().get(machine.id()));
            if (record.endedAt() == null) {
                AgentStatus agent = agents.status(machine, state);
                Problem problem = problem(machine, record, failedHosts.contains(machine.hostId()), agent, snapshot);
                live.add(classify(machine, agent, problem, pool, state, snapshot));
            }
        }
        return new MachineInventory(
                List.copyOf(live),
                Lists.filter(live, PoolMachine::serving),
                inPhase(live, PoolMachine.Phase.READY),
                inPhase(live, PoolMachine.Phase.DRAINING));
    }

    /** The draining machines that may have a job. */
    public List<PoolMachine> finishing() {
        return Lists.filter(
                draining, machine -> machine.agent().despiteDrain() == AgentStatus.DespiteDrain.FINISHES_JOB);
    }

    /** The machines that have drained and are kept for debugging, by {@code macfleet hold}. */
    public List<PoolMachine> onHold() {
        return Lists.filter(draining, PoolMachine::onHold);
    }

    /** The machines that fail a check which a new machine would fail too. */
    public List<PoolMachine> failingForPool() {
        return serving.size() == live.size()
                ? List.of()
                : Lists.filter(live, machine -> machine.has(Fault.POOL_FAILS_CHECK));
    }

    /** When the newest serving machine was launched. */
    public Instant lastLaunch() {
        return serving.stream().map(PoolMachine::launchedAt).max(naturalOrder()).orElse(Instant.EPOCH);
    }

    public static int units(List<PoolMachine> machines) {
        int units = 0;
        for (PoolMachine machine : machines) {
            units += machine.weight();
        }
        return units;
    }

    /**
     * A problem that EC2 reports, such as a failed host, comes before the agent's. While a machine still has time to
     * come up, the only problem of its agent that counts is a failed check.
     */
    private static @Nullable Problem problem(
            Machine machine, MachineRecord record, boolean hostFailed, AgentStatus agent, Snapshot snapshot) {
        if (agent.oneJob() != OneJob.NOT_STARTED) {
            return null;
        } else if (snapshot.health().interrupted().contains(machine.id())) {
            return new Problem(Fault.INTERRUPTED, "EC2 is taking this Spot machine back", snapshot.now());
        } else if (hostFailed) {
            return new Problem(Fault.HOST_FAILED, "its host has failed", snapshot.now());
        } else if (machine.state() == Machine.State.STOPPED) {
            return new Problem(Fault.STOPPED, "it is stopped", snapshot.now());
        }
        return switch (record.boot()) {
            case BOOTING -> agent.problem() != null && agent.problem().fault().failedCheck() ? agent.problem() : null;
            case UP -> agent.problem();
            case FAILED ->
                agent.problem() != null && snapshot.health().online(machine.id())
                        ? agent.problem()
                        : new Problem(Fault.NEVER_CAME_UP, "it has not come up", record.startedAt());
        };
    }

    private static PoolMachine classify(
            Machine machine,
            AgentStatus agent,
            @Nullable Problem problem,
            PoolSettings pool,
            PoolState state,
            Snapshot snapshot) {
        MachineRecords records = state.machines();
        MachineRecord record = requireNonNull(records.byId().get(machine.id()));
        HealthProbe probe = records.probes().get(machine.id());
        LaunchSpec spec = state.launchSpec();
        // A machine whose type has left the list keeps the weight that it had.
        int weight =
                pool.rank(machine.type()) < pool.instanceTypes().size() ? pool.weight(machine.type()) : record.weight();
        return new PoolMachine(
                machine,
                record,
                agent,
                problem == null
                        ? null
                        : Breakdown.of(problem, record, probe, snapshot.health().online(machine.id()), snapshot.now()),
                weight,
                spec == null || spec.describes(machine),
                snapshot.past(record.startedAt(), pool.timings().bootGrace()),
                records.drains().get(machine.id()),
                probe,
                records.holds().get(machine.id()));
    }

    private static List<PoolMachine> inPhase(List<PoolMachine> machines, PoolMachine.Phase phase) {
        return Lists.filter(machines, machine -> machine.phase() == phase);
    }
}

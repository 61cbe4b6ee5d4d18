package macfleet.plan.observe;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import macfleet.config.PoolSettings;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.model.RunnerStatus;
import macfleet.state.HealthProbe;
import macfleet.state.LaunchSpec;
import macfleet.state.MachineRecord;
import macfleet.state.PoolState;

/**
 * A pool's machines, by phase.
 *
 * @param live all that have not been terminated
 * @param serving those that count as capacity: booting or ready
 */
public record MachineInventory(
        List<PoolMachine> live, List<PoolMachine> serving, List<PoolMachine> ready, List<PoolMachine> draining) {
    public static final MachineInventory NONE = new MachineInventory(List.of(), List.of(), List.of(), List.of());

    static MachineInventory of(PoolSettings pool, PoolState state, Snapshot snapshot) {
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
                live.add(classify(machine, record, failedHosts.contains(machine.hostId()), pool, state, snapshot));
            }
        }
        return new MachineInventory(
                List.copyOf(live),
                live.stream().filter(PoolMachine::serving).toList(),
                inPhase(live, PoolMachine.Phase.READY),
                inPhase(live, PoolMachine.Phase.DRAINING));
    }

    /** Those draining that may have a job. One that never came up, or whose drain is stuck, is likely to have none. */
    public List<PoolMachine> finishing() {
        return draining.stream()
                .filter(machine -> machine.runner() != null
                        ? machine.busy()
                        : machine.cameUp()
                                && !requireNonNull(machine.drain()).failed()
                                && !requireNonNull(machine.drain()).outOfService())
                .toList();
    }

    /** Those that have drained and are kept for debugging. */
    public List<PoolMachine> onHold() {
        return draining.stream()
                .filter(machine -> requireNonNull(machine.drain()).outOfService())
                .toList();
    }

    public static int units(List<PoolMachine> machines) {
        int units = 0;
        for (PoolMachine machine : machines) {
            units += machine.weight();
        }
        return units;
    }

    private static PoolMachine classify(
            Machine machine,
            MachineRecord record,
            boolean hostFailed,
            PoolSettings pool,
            PoolState state,
            Snapshot snapshot) {
        LaunchSpec spec = state.launchSpec();
        HealthProbe probe = state.machines().probes().get(machine.id());
        boolean current = spec == null || spec.describes(machine);
        boolean pastBootGrace = snapshot.past(record.startedAt(), pool.timings().bootGrace());
        // If an older machine fails a probe that none has passed yet, the probe is in doubt and not the machine.
        boolean probeIsTrusted = state.breaker().proven()
                || (current && !machine.launchedAt().isBefore(state.breaker().began()))
                || state.machines().probes().values().stream().anyMatch(HealthProbe::passed);
        RunnerStatus runner = snapshot.health().runners().get(machine.id());
        PoolMachine.Health health;
        if (snapshot.health().interrupted().contains(machine.id())) {
            health = PoolMachine.Health.INTERRUPTED;
        } else if (hostFailed) {
            health = PoolMachine.Health.HOST_FAILED;
        } else if (runner == null && probe != null && probe.keepsFailing() && pastBootGrace && probeIsTrusted) {
            health = PoolMachine.Health.FAILS_PROBES;
        } else if (machine.state() == Machine.State.STOPPED) {
            health = PoolMachine.Health.STOPPED;
        } else if (runner != null
                && runner.state() == RunnerStatus.State.DOWN
                && record.boot() == MachineRecord.Boot.UP) {
            health = PoolMachine.Health.RUNNER_DOWN;
        } else {
            health = record.boot() == MachineRecord.Boot.FAILED
                    ? PoolMachine.Health.NEVER_CAME_UP
                    : PoolMachine.Health.OK;
        }
        // A machine whose type has left the list keeps the weight that it had.
        int weight =
                pool.rank(machine.type()) < pool.instanceTypes().size() ? pool.weight(machine.type()) : record.weight();
        return new PoolMachine(
                machine,
                record,
                health,
                weight,
                current,
                pastBootGrace,
                state.machines().drains().get(machine.id()),
                probe,
                runner);
    }

    private static List<PoolMachine> inPhase(List<PoolMachine> machines, PoolMachine.Phase phase) {
        return machines.stream().filter(machine -> machine.phase() == phase).toList();
    }
}

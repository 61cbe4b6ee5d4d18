package macfleet.plan.agent;

import static java.util.Comparator.naturalOrder;

import java.time.Instant;
import java.util.Optional;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.model.Fault;
import macfleet.model.Machine;
import macfleet.plan.observe.Snapshot;
import macfleet.state.LaunchSpec;
import macfleet.state.MachineRecord;
import org.jspecify.annotations.Nullable;

/** Tells whether a failed check is the fault of its machine, which a repair may cure, or of the pool's config or image. */
final class CheckFaults {
    private final PoolSettings settings;
    private final Snapshot snapshot;
    private final PoolSlots slots;

    CheckFaults(PoolSettings settings, Snapshot snapshot, PoolSlots slots) {
        this.settings = settings;
        this.snapshot = snapshot;
        this.slots = slots;
    }

    /** Whether the machine has passed the checks of the pool's present config, and fails no check now. */
    boolean passes(String machineId) {
        return Lists.allMatch(
                        slots.on(machineId),
                        slot -> slot.report().checks().failure().isEmpty())
                && (settings.agentConfig() == null
                        || (passedOnce(machineId) && snapshot.connector().upToDate(machineId)));
    }

    /**
     * Whether a failed check is the machine's fault or the pool's. An older machine that passes does not prove the
     * config right: {@code setup} may fetch a file that has since been deleted.
     */
    Fault faultOf(Machine machine, MachineRecord record, @Nullable LaunchSpec spec) {
        if (spec != null && !spec.describes(machine)) {
            return Fault.OUTDATED_FAILS_CHECK;
        }
        Optional<Instant> newest = snapshot.machines().stream()
                .filter(other -> passedOnce(other.id()) && passes(other.id()))
                .filter(other -> spec == null || spec.describes(other))
                .map(Machine::launchedAt)
                .max(naturalOrder());
        boolean itsOwn = passedOnce(machine.id())
                || newest.filter(launch -> !launch.isBefore(record.comparableFrom()))
                        .isPresent();
        return itsOwn ? Fault.MACHINE_FAILS_CHECK : Fault.POOL_FAILS_CHECK;
    }

    private boolean passedOnce(String machineId) {
        return Lists.anyMatch(
                slots.on(machineId), slot -> slot.report().checks().passed());
    }
}

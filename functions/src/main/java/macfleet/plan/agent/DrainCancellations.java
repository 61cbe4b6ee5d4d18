package macfleet.plan.agent;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import macfleet.Lists;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Scaler;
import macfleet.plan.observe.MachineInventory;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.OneJob;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.size.Sizing;
import macfleet.state.Action;
import macfleet.state.Decision;
import macfleet.state.Drain;
import macfleet.state.Reason;
import macfleet.state.runner.AgentAccess;

/** A drain only refuses a machine new runners, so it can be called off at no cost until the machine is terminated. */
final class DrainCancellations {
    /** A machine that does not shut down when asked is reset minutes later, and must have no job then. */
    private static final Duration HARD_REBOOT_WITHIN = Duration.ofMinutes(5);

    private DrainCancellations() {}

    /**
     * The draining machines to keep: those being scaled in that the pool needs again, and one-job machines that took a
     * job just as their drain began. The drain goes on for a Mac of a fallback type, and for a machine of a failed
     * launch.
     */
    static Set<String> select(Observation pool, Sizing sizing, Scaler scaler) {
        List<PoolMachine> unneeded = pool.machines().draining().stream()
                .filter(machine -> requireNonNull(machine.drain()).cause() == Drain.Cause.UNNEEDED)
                .sorted(comparing(machine -> pool.oneJob() && machine.booting()))
                .toList();
        List<PoolMachine> tookAJob = Lists.filter(unneeded, pool::endsAfterItsJob);
        int missing = sizing.target().grow() - pool.supply().serving() - MachineInventory.units(tookAJob);
        Set<String> needed = new HashSet<>();
        for (PoolMachine machine : unneeded) {
            if (missing > 0
                    && !pool.snapshot().demand().override().machines().containsKey(machine.id())
                    && machine.breakdown() == null
                    && (machine.cameUp()
                            || !(pool.settings().fleetWithConnector()
                                    && pool.state().breaker().tripped()))
                    && machine.agent().oneJob() == OneJob.NOT_STARTED
                    && (pool.settings().fleet().isPresent()
                            || pool.settings().rank(machine.ec2().type()) == 0)) {
                needed.add(machine.id());
                missing -= machine.weight();
            }
        }
        if (!needed.isEmpty() && scaler.budget(pool).exhausted()) {
            needed.clear();
        }
        tookAJob.forEach(machine -> needed.add(machine.id()));
        return needed;
    }

    /**
     * Allows runners again on each machine whose drain was cancelled or ended in a reboot. Refuses runners to two kinds
     * of draining machine that no drain command has reached: a booting machine, whose command is sent after the boot,
     * and a one-job machine that is to power off, which is sent no command.
     */
    static void plan(Observation pool, Map<String, Drain> drains, PlanBuilder plan) {
        for (PoolMachine machine : pool.machines().live()) {
            AgentAccess access = pool.snapshot().connector().access().get(machine.id());
            Drain drain = drains.get(machine.id());
            if (access == null || machine.agent().oneJob() != OneJob.NOT_STARTED) {
                continue;
            }
            if (drain != null) {
                boolean powerOff = pool.powersOff(machine, drain) && !access.disowned();
                if (powerOff != access.powerOff() || (machine.booting() && !access.draining())) {
                    plan.add(new Action.AllowOrRefuseRunners(machine.id(), powerOff, drain.why()));
                }
            } else if (access.draining()
                    && !pool.snapshot().health().interrupted().contains(machine.id())
                    && (machine.record().reboots().isEmpty()
                            || pool.past(machine.record().startedAt(), HARD_REBOOT_WITHIN))) {
                plan.add(new Action.AllowOrRefuseRunners(
                        machine.id(),
                        false,
                        new Decision(Reason.DRAIN_CANCELLED, machine.id() + " is needed, and takes jobs again")));
            }
        }
    }
}

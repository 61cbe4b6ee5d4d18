package macfleet.plan.removal;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import macfleet.Lists;
import macfleet.model.Fault;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.repair.Remedy;
import macfleet.plan.repair.Repair;
import macfleet.state.Drain;
import macfleet.state.Reason;

/** Drains the machines whose next {@link Remedy} is a reboot or a replacement. */
final class RepairRule implements RemovalRule {
    /** Until a replacement works, repairs disturb one machine in this many at a time. */
    private static final int ONE_IN = 10;

    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Observation pool = context.pool();
        List<Removal> removals = new ArrayList<>();
        // No batch limit applies to these two: StallRecovery has already chosen its suspects, and a Mac on a failed
        // host cannot wait.
        context.sizing()
                .suspects()
                .forEach((id, fault) -> Lists.filter(
                                pool.machines().live(), machine -> machine.id().equals(id))
                        .forEach(machine -> removals.add(removal(
                                machine,
                                allowed(pool, Repair.of(fault).next(machine.record(), null, pool.now())),
                                "its agent may be dead"))));
        context.outOfService(machine -> machine.has(Fault.HOST_FAILED))
                .forEach(machine -> removals.add(removal(pool, machine)));
        if (!UnneededRule.hasEnoughWithoutBroken(context)) {
            List<PoolMachine> due = context.outOfService(machine -> machine.broken()
                    && switch (remedy(pool, machine)) {
                        case WAIT, RESTART_AGENT -> false;
                        case REBOOT, REBOOT_IF_BUSY -> true;
                        case REPLACE -> pool.hosts().mayScrub(machine, pool.now());
                    });
            context.nextBatch(due, batch(pool, due)).forEach(machine -> removals.add(removal(pool, machine)));
        }
        return removals;
    }

    /**
     * How many machines may be repaired at once. Each working machine that was launched after the {@code due} machines
     * broke shows that replacing helps, and adds one.
     */
    private static int batch(Observation pool, List<PoolMachine> due) {
        long replacements = due.stream()
                .map(machine -> requireNonNull(machine.breakdown()).problem().since())
                .min(naturalOrder())
                .map(brokeAt -> workingAndLaunchedAfter(pool, brokeAt))
                .orElse(0L);
        return Math.max(1, pool.machines().live().size() / ONE_IN) + (int) replacements;
    }

    private static long workingAndLaunchedAfter(Observation pool, Instant time) {
        return Lists.count(
                pool.machines().serving(),
                machine -> machine.launchedAt().isAfter(time) && machine.agent().provesLaunch());
    }

    private static Remedy remedy(Observation pool, PoolMachine machine) {
        return allowed(pool, requireNonNull(machine.breakdown()).remedy());
    }

    /** With {@code drain: none} nothing shows when a reboot would be safe, and the user has allowed a terminate at any time. */
    private static Remedy allowed(Observation pool, Remedy due) {
        return pool.settings().drainable() ? due : Remedy.REPLACE;
    }

    private static Removal removal(Observation pool, PoolMachine machine) {
        return removal(
                machine,
                remedy(pool, machine),
                requireNonNull(machine.breakdown()).problem().text());
    }

    private static Removal removal(PoolMachine machine, Remedy remedy, String because) {
        return Removal.of(machine, Drain.Cause.UNHEALTHY, Reason.UNHEALTHY, because)
                .rebooting(
                        switch (remedy) {
                            case REBOOT -> Drain.Reboot.ALWAYS;
                            case REBOOT_IF_BUSY -> Drain.Reboot.IF_BUSY;
                            case WAIT, RESTART_AGENT, REPLACE -> Drain.Reboot.NEVER;
                        });
    }
}

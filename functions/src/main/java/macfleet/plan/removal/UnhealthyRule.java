package macfleet.plan.removal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.state.Drain;
import macfleet.state.HealthProbe;
import macfleet.state.Reason;

/** Repairs or replaces machines that do not work. One that Run Command has never reached cannot be drained, so it is only reported. */
final class UnhealthyRule implements RemovalRule {
    /** Repairs disturb one machine in this many at a time. */
    private static final int ONE_IN = 10;

    private static final Duration RESTART_WORKS_WITHIN = Duration.ofMinutes(5);

    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Observation pool = context.pool();
        List<Removal> removals = new ArrayList<>();
        context.sizing()
                .suspects()
                .forEach(suspect -> removals.add(
                        unhealthy(suspect.machine(), "its agent may be dead").rebooting(suspect.reboot())));
        context.outOfService()
                .filter(machine -> machine.health() == PoolMachine.Health.HOST_FAILED)
                .forEach(machine -> removals.add(unhealthy(machine, "its host has failed")));
        if (!UnneededRule.hasEnoughWithoutBroken(context)) {
            List<PoolMachine> broken = context.outOfService()
                    .filter(machine -> machine.health() == PoolMachine.Health.FAILS_PROBES
                            || runnerStaysDown(pool, machine)
                            || (machine.broken() && pool.settings().drain() == null))
                    .filter(machine -> tryReboot(pool, machine) || pool.hosts().mayScrub(machine, pool.now()))
                    .toList();
            context.nextBatch(broken, Math.max(1, pool.machines().live().size() / ONE_IN))
                    .forEach(machine -> removals.add(unhealthy(machine, "it does not work")
                            .rebooting(tryReboot(pool, machine) ? Drain.Reboot.ALWAYS : Drain.Reboot.NEVER)));
        }
        return removals;
    }

    /** Whether restarting its agent has not helped, or it can be sent commands and has never had a runner online. */
    private static boolean runnerStaysDown(Observation pool, PoolMachine machine) {
        HealthProbe restart = machine.probe();
        if (machine.health() == PoolMachine.Health.RUNNER_DOWN && needsReboot(machine)) {
            return true;
        }
        return machine.health() == PoolMachine.Health.RUNNER_DOWN
                ? restart != null
                        && machine.restarted()
                        && pool.past(restart.command().sentAt(), RESTART_WORKS_WITHIN)
                : machine.runner() != null
                        && machine.health() == PoolMachine.Health.NEVER_CAME_UP
                        && pool.snapshot().health().online(machine.id());
    }

    /** A reboot is tried once in 24 hours before a Mac is replaced, since replacing it costs a scrub, and twice for a fault that a reboot is known to clear. */
    private static boolean tryReboot(Observation pool, PoolMachine machine) {
        return machine.ec2().hostId() != null
                && machine.health() != PoolMachine.Health.STOPPED
                && (machine.health() == PoolMachine.Health.FAILS_PROBES || machine.runner() != null)
                && machine.record().rebootsToday(pool.now()) < (needsReboot(machine) ? 2 : 1);
    }

    private static boolean needsReboot(PoolMachine machine) {
        return machine.runner() != null && machine.runner().needsReboot();
    }

    private static Removal unhealthy(PoolMachine machine, String because) {
        return Removal.of(machine, Drain.Cause.UNHEALTHY, Reason.UNHEALTHY, because);
    }
}

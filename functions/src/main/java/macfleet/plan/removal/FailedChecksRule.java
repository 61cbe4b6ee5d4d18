package macfleet.plan.removal;

import static java.util.Comparator.comparing;
import static java.util.Comparator.reverseOrder;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import macfleet.model.Fault;
import macfleet.plan.decide.Budget;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.size.Target;
import macfleet.state.Drain;
import macfleet.state.Reason;

/** Shrinks a pool whose checks would fail on any machine to one machine, which shows when they pass again. */
final class FailedChecksRule implements RemovalRule {
    /**
     * Time to roll back a deploy that broke a working pool, before its needed Macs are terminated and their hosts
     * scrubbed.
     */
    private static final Duration MACS_AWAIT_FIX_FOR = Duration.ofHours(3);

    /** A fleet's last machine is replaced this often, at no extra cost, in case the fault was that machine's after all. */
    private static final Duration FLEET_TRIES_ANOTHER_AFTER = Duration.ofMinutes(15);

    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Observation pool = context.pool();
        if (pool.machines().failingForPool().isEmpty()) {
            return List.of();
        }
        Target target = context.sizing().target();
        boolean outOfMoney = context.growth().budget().exhausted();
        List<PoolMachine> failing = context.outOfService(PoolMachine::failsCheck).stream()
                .sorted(comparing((PoolMachine machine) -> !machine.has(Fault.POOL_FAILS_CHECK))
                        .thenComparing(pool.hosts()::paidUntil, reverseOrder())
                        .thenComparing(PoolMachine::id))
                .toList();
        List<Removal> removals = new ArrayList<>();
        int kept = 0;
        for (PoolMachine machine : failing) {
            int size = pool.supply().serving() + kept;
            boolean needed = !outOfMoney && size < target.keep() && awaitsFix(pool, machine, kept == 0);
            if (size < target.ceiling() && (needed || paidFor(pool, machine, outOfMoney))) {
                kept++;
            } else {
                removals.add(Removal.of(
                        machine, Drain.Cause.UNNEEDED, Reason.CHECK_FAILED, "it fails a check, and takes no jobs"));
            }
        }
        return removals;
    }

    /**
     * Whether a needed machine that fails its checks is kept for a fix. An adopted Mac may hold data that no image has,
     * so it is kept for as long as the pool needs it.
     */
    private static boolean awaitsFix(Observation pool, PoolMachine machine, boolean first) {
        boolean mac = pool.settings().mac().isPresent();
        boolean lately = !pool.past(
                requireNonNull(machine.breakdown()).problem().since(),
                mac ? MACS_AWAIT_FIX_FOR : FLEET_TRIES_ANOTHER_AFTER);
        return mac ? first || lately || machine.ec2().purchase() == null : first && lately;
    }

    private static boolean paidFor(Observation pool, PoolMachine machine, boolean outOfMoney) {
        return pool.settings().mac().isPresent()
                && pool.hosts()
                        .paidUntil(machine)
                        .isAfter(outOfMoney ? pool.now().plus(Budget.WIND_DOWN) : pool.now());
    }
}

package macfleet.plan.removal;

import java.time.Duration;
import java.util.List;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.model.Fault;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.MachineInventory;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.size.Target;
import macfleet.state.CircuitBreaker;
import macfleet.state.Decision;
import macfleet.state.Drain;
import macfleet.state.LearnedTimes;
import macfleet.state.ManualRequest;
import macfleet.state.Reason;

/** Replaces machines of an old launch template version, and those past {@code maxAge}: a batch at a time, and in quiet hours. */
final class RolloutRule implements RemovalRule {
    /**
     * In a pool of at least this many machines, a rollout replaces its first machine without waiting for quiet hours.
     */
    private static final int CANARY_BY_DAY_FROM = 4;

    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Observation pool = context.pool();
        List<PoolMachine> due =
                context.candidates(machine -> pool.dueForRollout(machine) && !machine.has(Fault.FAILS_PROBES));
        if (due.isEmpty()) {
            return List.of();
        }
        CircuitBreaker breaker = pool.state().breaker();
        long outdated = Lists.count(due, machine -> !machine.current());
        Decision left = outdated > 0
                ? new Decision(Reason.ROLLOUT, Formats.count(outdated, "machine") + " left on the old launch template")
                : new Decision(Reason.MAX_AGE, Formats.count(due.size(), "machine") + " past maxAge");
        if (breaker.failures() > 0 || context.growth().limit().blocked()) {
            if (outdated > 0) {
                plan.alert(
                        Reason.ROLLOUT,
                        breaker.configuration(),
                        () -> "The rollout has stopped with " + left.text()
                                + ", because new machines do not come up. Fix the template or go back to the old version.");
            }
            return List.of();
        }
        Target target = context.sizing().target();
        // A pool at max cannot replace a machine that is on `macfleet hold`. Count such machines as present, or the
        // rollout would wait for days.
        int held = MachineInventory.units(pool.machines().onHold());
        boolean poolIsShort =
                pool.supply().ready() + held < target.firm() || pool.supply().serving() + held < target.grow();
        boolean awaitingCanary =
                !breaker.proven() && Lists.anyMatch(pool.machines().live(), machine -> machine.canary(breaker));
        int batch = batch(context, left, poolIsShort || awaitingCanary, plan);
        return poolIsShort || awaitingCanary
                ? List.of()
                : context.nextBatch(Lists.filter(due, machine -> pool.hosts().mayScrub(machine, pool.now())), batch)
                        .map(machine -> machine.current()
                                ? Removal.of(machine, Drain.Cause.REPLACEMENT, Reason.MAX_AGE, "it is past maxAge")
                                : Removal.of(
                                        machine,
                                        Drain.Cause.REPLACEMENT,
                                        Reason.ROLLOUT,
                                        "a new launch template version is rolling out"))
                        .toList();
    }

    /**
     * How many machines to replace at once. Only spare machines are replaced in the pool's busy hours, and just before
     * and during the first day of a booked floor.
     */
    private static int batch(RemovalContext context, Decision left, boolean awaitsMachines, PlanBuilder plan) {
        Observation pool = context.pool();
        Duration away = pool.settings().timings().replacement();
        int booked = pool.snapshot().demand().override().bookings().stream()
                .filter(booking -> pool.past(booking.from(), away.negated())
                        && !pool.past(booking.from(), Duration.ofDays(1))
                        && pool.now().isBefore(booking.until()))
                .mapToInt(ManualRequest.Booking::size)
                .max()
                .orElse(0);
        LearnedTimes times = pool.state().times();
        boolean quiet = pool.snapshot()
                .demand()
                .model()
                .quiet(
                        pool.now(),
                        times.scrub(context.candidates(machine -> true)
                                        .get(0)
                                        .ec2()
                                        .type())
                                .plus(times.boot()));
        boolean canaryNow = !pool.state().breaker().proven() && pool.supply().serving() >= CANARY_BY_DAY_FROM;
        int needed = Math.max(
                booked, quiet || canaryNow ? 0 : context.sizing().target().keep());
        int batch = Math.min(
                context.rolloutBatch(),
                needed == 0 ? Integer.MAX_VALUE : Math.max(0, pool.supply().serving() - needed));
        String awaited =
                batch > 0 ? "new machines to come up" : needed == booked ? "a booked floor to pass" : "quiet hours";
        plan.note(batch > 0 && !awaitsMachines ? left : left.withText(left.text() + ", waiting for " + awaited));
        return batch;
    }
}

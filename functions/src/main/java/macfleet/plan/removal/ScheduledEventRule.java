package macfleet.plan.removal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import macfleet.model.ScheduledEvent;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolMachine;
import macfleet.state.Drain;
import macfleet.state.Reason;

/** Drains a machine before EC2 retires, stops or reboots it: a batch at a time while there is time, and then all that are left. */
final class ScheduledEventRule implements RemovalRule {
    private static final Duration STARTS_BEFORE = Duration.ofDays(2);

    /** Twice the default {@code jobTimeout}. */
    private static final Duration URGENT_BEFORE = Duration.ofHours(12);

    @Override
    public List<Removal> select(RemovalContext context, PlanBuilder plan) {
        Observation pool = context.pool();
        Map<String, ScheduledEvent> events = pool.snapshot().health().events();
        // With no drain command, terminating early would only end a build sooner.
        if (events.isEmpty() || !pool.settings().drainable()) {
            return List.of();
        }
        Function<PoolMachine, ScheduledEvent> event = machine -> requireNonNull(events.get(machine.id()));
        Function<Duration, Stream<PoolMachine>> dueWithin = span -> context
                .candidates(machine -> events.containsKey(machine.id())
                        && event.apply(machine).notBefore().isBefore(pool.now().plus(span)))
                .stream();
        return Stream.concat(
                        dueWithin.apply(URGENT_BEFORE),
                        context.nextBatch(
                                dueWithin
                                        .apply(STARTS_BEFORE)
                                        .filter(machine -> pool.hosts().mayScrub(machine, pool.now()))
                                        .toList(),
                                context.rolloutBatch()))
                .map(machine -> Removal.of(
                        machine,
                        Drain.Cause.UNHEALTHY,
                        Reason.SCHEDULED_EVENT,
                        event.apply(machine).describe()))
                .toList();
    }
}

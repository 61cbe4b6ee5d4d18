package macfleet.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.config.PoolSettings;

/**
 * A pool's lock, with the plan that its holder is carrying out.
 *
 * @param plan the name of the execution that holds it
 * @param report what has been done so far
 * @param notes the planner's reasons for not doing more
 * @param wakeups the pool's count of wake-ups, from before its jobs were read
 */
public record LockedPlan(
        String plan,
        Instant planned,
        Instant expires,
        PoolSettings settings,
        int target,
        List<Action> actions,
        List<Decision> notes,
        List<Decision> report,
        boolean changed,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long wakeups) {

    /** Longer than a function can run, so that a step which renews the lock has ended before the lock does. */
    public static final Duration LEASE = Duration.ofMinutes(5);

    public boolean holds(Instant now) {
        return now.isBefore(expires);
    }

    public LockedPlan until(Instant time) {
        return new LockedPlan(plan, planned, time, settings, target, actions, notes, report, changed, wakeups);
    }

    LockedPlan with(List<Action> newActions) {
        return new LockedPlan(plan, planned, expires, settings, target, newActions, notes, report, changed, wakeups);
    }

    public LockedPlan reporting(Decision decision, boolean change) {
        List<Decision> longer =
                Stream.concat(report.stream(), Stream.of(decision)).toList();
        return new LockedPlan(
                plan, planned, expires, settings, target, actions, notes, longer, changed || change, wakeups);
    }

    public <T extends Action> List<T> actions(Class<T> kind) {
        return Lists.map(Lists.filter(actions, kind::isInstance), kind::cast);
    }
}

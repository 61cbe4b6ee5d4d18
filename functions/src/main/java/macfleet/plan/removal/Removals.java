package macfleet.plan.removal;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.decide.Scaler;
import macfleet.plan.observe.Observation;
import macfleet.plan.size.Sizing;

/** Chooses the machines to remove. */
public final class Removals {
    private Removals() {}

    /** The first rule to select a machine gives the cause. */
    public static Map<String, Removal> select(
            Observation pool, Sizing sizing, Scaler scaler, Scaler.Growth growth, PlanBuilder plan) {
        Map<String, Removal> chosen = new LinkedHashMap<>();
        for (RemovalRule rule : List.of(
                new InterruptedRule(),
                new UsedRule(),
                new RequestedRule(),
                new FailedLaunchRule(),
                new RepairRule(),
                new ScheduledEventRule(),
                new FailedChecksRule(),
                new UnneededRule(scaler),
                new RolloutRule())) {
            for (Removal removal :
                    rule.select(new RemovalContext(pool, sizing, growth, Collections.unmodifiableMap(chosen)), plan)) {
                if (!pool.keptForUnknownAgent(removal.machine())) {
                    chosen.putIfAbsent(removal.machine().id(), removal);
                }
            }
        }
        return Collections.unmodifiableMap(chosen);
    }
}

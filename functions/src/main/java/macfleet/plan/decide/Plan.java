package macfleet.plan.decide;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import macfleet.config.PoolSettings;
import macfleet.model.Host;
import macfleet.plan.observe.Observation;
import macfleet.plan.size.Target;
import macfleet.state.Action;
import macfleet.state.Decision;
import macfleet.state.PoolState;
import macfleet.state.Spend;

/**
 * What to do about a pool: the result of the third phase of planning.
 *
 * @param notes why more is not done; never empty if there are no actions
 * @param state the pool's state once the plan is adopted
 */
public record Plan(Observation observed, Target target, List<Action> actions, List<Decision> notes, PoolState state) {
    public PoolSettings settings() {
        return observed.settings();
    }

    /** Each action's reason, followed by the notes. */
    public List<Decision> decisions() {
        return decisions(actions, notes);
    }

    static List<Decision> decisions(List<Action> actions, List<Decision> notes) {
        return Stream.concat(actions.stream().map(Action::why), notes.stream()).toList();
    }

    /** The most dollars that the hosts to be bought cost before they can be released. */
    public double committed() {
        double perHour = 0;
        for (Action action : actions) {
            if (action instanceof Action.BuyHosts buy) {
                perHour += buy.count()
                        * buy.placements().stream()
                                .mapToDouble(placement -> settings().price(placement.type()))
                                .max()
                                .orElseThrow();
            }
        }
        return firstDayCost(perHour);
    }

    /** What new hosts with this total hourly price add to the bill in 24 hours, beyond what a Savings Plan has left. */
    public double firstDayCost(double perHour) {
        double held = observed.hosts().unlisted() * settings().dearestUnitPrice()
                + observed.hosts().all().stream()
                        .filter(host -> host.ec2().state() != Host.State.FAILED)
                        .mapToDouble(host -> settings().price(host.ec2().type()))
                        .sum();
        double covered =
                Math.min(perHour, Math.max(0, Budget.commitment(observed).covers() - held));
        Instant dayEnd = observed.now().plus(Host.MINIMUM_ALLOCATION);
        double coveredHours = hoursUnderSavingsPlan(observed.now(), dayEnd);
        return perHour * Host.MINIMUM_ALLOCATION.toHours() - covered * coveredHours;
    }

    /** The hours of a span that come before the end of the pool's Savings Plan, if it has one. */
    public double hoursUnderSavingsPlan(Instant from, Instant to) {
        return settings()
                .savingsPlan()
                .map(plan -> Math.max(0, Spend.hours(from, Collections.min(List.of(to, plan.end())))))
                .orElse(0.0);
    }

    /** The estimate for this month so far, in dollars. */
    public double spent() {
        return spend().dollars();
    }

    public Spend spend() {
        return requireNonNull(state.monitoring().spend()).at(observed.now());
    }
}

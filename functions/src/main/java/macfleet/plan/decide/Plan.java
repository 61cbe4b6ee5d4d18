package macfleet.plan.decide;

import static java.util.Objects.requireNonNull;

import java.util.List;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.cost.Spend;
import macfleet.plan.observe.Observation;
import macfleet.plan.size.Target;
import macfleet.state.Action;
import macfleet.state.Decision;
import macfleet.state.PoolState;

/**
 * What to do about a pool: the result of the third phase of planning.
 *
 * @param notes why more is not done; never empty if there are no actions
 * @param state the pool's state once the plan is adopted
 */
public record Plan(
        Observation observed,
        Target target,
        List<Action> actions,
        List<Decision> notes,
        NewHosts newHosts,
        PoolState state) {
    public PoolSettings settings() {
        return observed.settings();
    }

    /** Each action's reason, followed by the notes. */
    public List<Decision> decisions() {
        return decisions(actions, notes);
    }

    static List<Decision> decisions(List<Action> actions, List<Decision> notes) {
        List<Decision> decisions = Lists.map(actions, Action::why);
        decisions.addAll(notes);
        return decisions;
    }

    /** The estimate for this month so far, in dollars. */
    public double spent() {
        return spend().dollars();
    }

    public Spend spend() {
        return requireNonNull(state.monitoring().spend()).at(observed.now());
    }
}

package macfleet.history;

import java.time.Instant;
import java.util.List;
import macfleet.state.Decision;
import org.apache.commons.lang3.StringUtils;

/**
 * What one execution did for a pool, failures first.
 *
 * @param omitted how many more decisions it made
 */
public record ExecutionRecord(Instant at, String execution, List<Decision> decisions, int omitted) {
    private static final int MOST_DECISIONS = 50;
    private static final int LONGEST_TEXT = 400;

    public static ExecutionRecord of(Instant at, String execution, List<Decision> decisions) {
        return new ExecutionRecord(
                at,
                execution,
                decisions.stream()
                        .limit(MOST_DECISIONS)
                        .map(ExecutionRecord::shortened)
                        .toList(),
                Math.max(0, decisions.size() - MOST_DECISIONS));
    }

    static Decision shortened(Decision decision) {
        return decision.text().length() <= LONGEST_TEXT
                ? decision
                : decision.withText(StringUtils.abbreviate(decision.text(), LONGEST_TEXT));
    }
}

package macfleet.backtest.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One CI job. Times are whole seconds; {@code queuedAt} counts from the epoch.
 *
 * @param labels those that {@code --label} matches, in lower case and sorted; empty if the history has none
 * @param recordedWaitSeconds how long it really waited for a machine, or null if the history does not show that
 */
public record Job(
        long queuedAt,
        int durationSeconds,
        List<String> labels,
        @Nullable Integer recordedWaitSeconds) {
    public Job(long queuedAt, int durationSeconds) {
        this(queuedAt, durationSeconds, List.of(), null);
    }
}

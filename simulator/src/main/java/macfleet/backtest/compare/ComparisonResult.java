package macfleet.backtest.compare;

import java.util.List;
import java.util.stream.Stream;
import macfleet.backtest.Simulation.ReplayResult;
import macfleet.backtest.score.Run;
import macfleet.backtest.score.Score;
import macfleet.config.PoolSettings;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a comparison.
 *
 * @param pool as macfleet ran it, with the commitment that was chosen for it
 * @param halfLoad null unless a commitment is recommended
 */
public record ComparisonResult(
        PoolSettings pool,
        ReplayResult ours,
        List<Run> baselines,
        @Nullable HalfLoad halfLoad) {

    /** macfleet's figures on half of the jobs. */
    public record HalfLoad(Score committed, Score onDemand) {}

    /** macfleet's run, then the baselines'. */
    public List<Run> runs() {
        return Stream.concat(Stream.of(ours.run()), baselines.stream()).toList();
    }
}

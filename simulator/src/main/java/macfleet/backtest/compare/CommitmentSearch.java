package macfleet.backtest.compare;

import static java.util.Comparator.comparingDouble;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Finds how many hosts macfleet should commit to. Each trial is a full replay, so it starts from a guess, and stops
 * once the best trial has a worse one on each side. Totals are flat near their lowest, so a step is a share of the guess.
 */
final class CommitmentSearch {
    private static final double STEP_SHARE = 0.1;
    private static final int TRIALS_BEFORE_LONGER_STEPS = 4;

    private CommitmentSearch() {}

    /**
     * The best of the commitments tried, from 0 to {@code max}.
     *
     * @param totals gives the totals of some commitments, which it may replay side by side
     */
    static int best(int guess, int max, Function<List<Integer>, List<Double>> totals) {
        int step = (int) Math.max(1, Math.round(guess * STEP_SHARE));
        NavigableMap<Integer, Double> tried = new TreeMap<>();
        List<Integer> next = within(max, guess, guess - step);
        while (true) {
            List<Double> found = totals.apply(next);
            for (int index = 0; index < next.size(); index++) {
                tried.put(next.get(index), found.get(index));
            }
            if (tried.size() >= TRIALS_BEFORE_LONGER_STEPS) {
                step *= 2;
            }
            int best = tried.keySet().stream().min(comparingDouble(tried::get)).orElseThrow();
            if (best == tried.firstKey() && best > 0) {
                next = within(max, best - step);
            } else if (best == tried.lastKey() && best < max) {
                next = within(max, best + step);
            } else {
                return best;
            }
        }
    }

    private static List<Integer> within(int max, int... hosts) {
        return IntStream.of(hosts)
                .map(each -> Math.max(0, Math.min(max, each)))
                .distinct()
                .boxed()
                .toList();
    }
}

package macfleet.backtest.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitmentSearchTest {
    @ParameterizedTest
    @CsvSource({
        "5, 5, 200, 5, 3",
        "5, 4, 200, 4, 3",
        "10, 8, 200, 8, 4",
        "0, 0, 200, 0, 2",
        "0, 2, 200, 2, 4",
        "2, -9, 200, 0, 3",
        "3, 50, 4, 4, 3",
        "100, 92, 200, 90, 3",
        "10, 40, 200, 42, 9"
    })
    void endsNearTheLowestTotalInFewTrials(int guess, int lowest, int max, int found, int trials) {
        List<Integer> tried = new ArrayList<>();

        int best = CommitmentSearch.best(guess, max, sizes -> {
            tried.addAll(sizes);
            return sizes.stream().map(size -> Math.pow(size - lowest, 2)).toList();
        });

        assertThat(best).isEqualTo(found);
        assertThat(tried).doesNotHaveDuplicates().hasSize(trials).allMatch(size -> size >= 0 && size <= max);
    }
}

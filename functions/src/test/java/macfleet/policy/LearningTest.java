package macfleet.policy;

import static macfleet.policy.DemandHistory.MISSING;
import static macfleet.policy.OfficeHistory.OFFICE_LOAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import macfleet.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LearningTest {

    @Test
    void expectsOfficeHoursAndAQuietNight() {
        LearnedModel monday = learn(new OfficeHistory().weeks(3, 1).until(24));

        assertThat(loadAt(monday, 13)).isCloseTo(OFFICE_LOAD, withinPercentage(20));
        assertThat(loadAt(monday, 3)).isLessThan(OFFICE_LOAD / 5);
    }

    @Test
    void expectsTheWeekendAfterSeeingOne() {
        LearnedModel saturday = learn(new OfficeHistory().weeks(1, 1).days(5, 1).until(24));

        assertThat(loadAt(saturday, 13)).isLessThan(OFFICE_LOAD / 4);
    }

    @Test
    void expectsAFirstDayOffToBeFollowedByOneMore() {
        LearnedModel sunday = learn(new OfficeHistory().days(5, 1).days(1, 0.1).until(24));

        assertThat(loadAt(sunday, 13)).isLessThan(OFFICE_LOAD / 4);
        assertThat(loadAt(sunday, 24 + 13)).isGreaterThan(OFFICE_LOAD / 2);
    }

    @Test
    void windsDownInAHoliday() {
        LearnedModel thursday = learn(new OfficeHistory().weeks(3, 1).days(3, 0).until(24));

        assertThat(loadAt(thursday, 13)).isLessThan(OFFICE_LOAD / 4);
    }

    @Test
    void recoversWithinDaysOfAHoliday() {
        LearnedModel wednesday =
                learn(new OfficeHistory().weeks(3, 1).days(7, 0).days(2, 1).until(24));

        assertThat(loadAt(wednesday, 13)).isCloseTo(OFFICE_LOAD, withinPercentage(30));
    }

    @Test
    void followsADoublingWithinDays() {
        LearnedModel thursday = learn(new OfficeHistory().weeks(4, 1).days(3, 2).until(24));

        assertThat(loadAt(thursday, 13)).isCloseTo(2 * OFFICE_LOAD, withinPercentage(20));
    }

    @ParameterizedTest
    @ValueSource(ints = {9 * 60, -8 * 60, 5 * 60 + 45, 3 * 24 * 60})
    void learnsTheSameInAnyTimeZoneAndWorkingWeek(int minutesLater) {
        DemandHistory here = new OfficeHistory().weeks(2, 1).until(24);
        DemandHistory there =
                new DemandHistory(here.start().plus(Duration.ofMinutes(minutesLater)), here.queued(), here.running());

        assertThat(learn(there))
                .usingRecursiveComparison()
                .ignoringFields("from")
                .isEqualTo(learn(here));
        assertThat(learn(there).from()).isEqualTo(there.end());
    }

    @Test
    void readsAGapInTheMetricsAsUnknownRatherThanIdle() {
        DemandHistory history = new OfficeHistory().weeks(3, 1).days(3, 1).until(24);
        int from = history.minutes() - 3 * 24 * 60;
        Arrays.fill(history.queued(), from, history.minutes(), MISSING);
        Arrays.fill(history.running(), from, history.minutes(), MISSING);

        assertThat(loadAt(learn(history), 13)).isCloseTo(OFFICE_LOAD, withinPercentage(20));
    }

    @Test
    void learnsNothingFromAHistoryWithNoJobs() {
        assertThat(learn(new DemandHistory(OfficeHistory.MONDAY, new int[0], new int[0])))
                .isEqualTo(LearnedModel.NONE);
        assertThat(learn(new OfficeHistory().days(3, 0).until(24))).isEqualTo(LearnedModel.NONE);
    }

    @Test
    void aJobThatWaitedAddsNoMoreLoadThanOneThatDidNot() {
        // Ten 20-minute jobs arrive together, and two Macs work them off.
        int[] queued = new int[6 * 60];
        int[] running = new int[6 * 60];
        for (int minute = 0; minute < 100; minute++) {
            queued[minute] = 8 - 2 * (minute / 20);
            running[minute] = 2;
        }

        Load load = Load.of(new DemandHistory(OfficeHistory.MONDAY, queued, running), 1);

        assertThat(Arrays.stream(load.byMinute()).sum()).isCloseTo(10 * 20, withinPercentage(15));
    }

    @Test
    void eachFurtherMacSavesLess() {
        WaitSavings savings = learn(new OfficeHistory().weeks(3, 1).until(24)).savings();

        assertThat(IntStream.of(25, 8, 4, 0).mapToObj(spare -> savings.at(OFFICE_LOAD, spare)))
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(savings.at(OFFICE_LOAD, 25)).isLessThan(0.01);
    }

    @Test
    void whatIsStoredStaysSmallForAHugePool() {
        DemandHistory history = new OfficeHistory().weeks(6, 200).until(24);
        LearnedModel model = learn(history);

        assertThat(Json.write(model)).hasSizeLessThan(2048);
        assertThat(Json.read(Json.write(model), LearnedModel.class)).isEqualTo(model);
        assertThat(Json.write(history)).hasSizeLessThan(300_000);
    }

    @Test
    void anyCountsGiveAFiniteOutlook() {
        Random random = new Random(2);
        for (int trial = 0; trial < 200; trial++) {
            int[] queued = new int[random.nextInt(3000)];
            int[] running = new int[queued.length];
            int most = 1 << random.nextInt(1, 20);
            for (int from = 0, to; from < queued.length; from = to) {
                to = Math.min(queued.length, from + random.nextInt(1, 400));
                boolean missing = random.nextInt(4) == 0;
                Arrays.fill(queued, from, to, missing ? MISSING : random.nextInt(most) * random.nextInt(2));
                Arrays.fill(running, from, to, missing ? MISSING : random.nextInt(most) * random.nextInt(2));
            }

            LearnedModel model = learn(new DemandHistory(OfficeHistory.MONDAY, queued, running));

            assertThat(model.loads()).allSatisfy(load -> assertThat(load).isBetween(0.0, 1e9));
            assertThat(model.savings().at(1, 1)).isBetween(0.0, 2.0);
        }
    }

    private static LearnedModel learn(DemandHistory history) {
        return Policy.standard().learn(history, 1);
    }

    private static double loadAt(LearnedModel model, int hoursLater) {
        return model.loadAt(model.from(), 60 * hoursLater);
    }
}

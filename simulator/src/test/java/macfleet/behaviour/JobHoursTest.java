package macfleet.behaviour;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.YearMonth;
import java.util.Map;
import macfleet.history.JobHours;
import macfleet.history.JobTotals;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobHoursTest extends ConnectorStackTest {
    private Map<String, JobTotals> march() {
        return new JobHours(stack.operator().history(), stack.operator().connectors())
                .month(YearMonth.of(2026, 3), cloud.now());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", github: {organization: example, labels: [linux]}"})
    void aPoolKeepsTheJobsOfTheHourInWhichItIsRemoved(String successor) {
        deployFleet("github", "min: 1, max: 1");
        minutes(10);
        job(ofMinutes(5));
        minutes(10);
        execute("{'pool': 'linux', 'retire': true}");
        minutes(20);

        stack.deployments.deploy(fleet("max: 1" + successor).replace("  linux:", "  other:"));
        Map<String, JobTotals> beforeTheHourIsSummed = march();
        minutes(40);

        assertThat(beforeTheHourIsSummed).containsOnlyKeys("linux").isEqualTo(march());
        assertThat(stack.items().toString()).contains("jobs/" + MONDAY);
    }
}

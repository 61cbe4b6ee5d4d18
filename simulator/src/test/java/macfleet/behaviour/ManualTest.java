package macfleet.behaviour;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import macfleet.sim.stepfunctions.Execution;
import macfleet.state.Reason;
import macfleet.store.DecisionLog;
import macfleet.store.StateStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManualTest extends StackTest {
    @Test
    void atLeastIsAMinimumThatExpires() {
        deploy(fleet("min: 1, max: 9"));
        minutes(1);
        Execution execution = execute("{'pool': 'linux', 'atLeast': 4, 'for': '2h'}");
        assertThat(machines()).hasSize(4);
        assertThat(execution.output().get("outcome").asText()).isEqualTo("changed");
        assertThat(execution.output().at("/pools/0/decisions/0/reason").asText())
                .isEqualTo("manual");

        hours(3);

        assertThat(machines()).hasSize(1);
    }

    @Test
    void desiredBeatsMinUntilItIsCleared() {
        deploy(fleet("min: 5, max: 9"));
        minutes(30);
        execute("{'pool': 'linux', 'desired': 2}");
        minutes(2);
        assertThat(machines()).hasSize(2);

        execute("{'pool': 'linux', 'clear': true}");
        minutes(2);

        assertThat(machines()).hasSize(5);
    }

    @Test
    void aPausedPoolChangesNothingRemindsHourlyAndSurvivesADeploy() {
        deploy(fleet("max: 9"));
        execute("{'pool': 'linux', 'pause': true}");
        deploy(fleet("min: 5, max: 9"));
        minutes(3 * 60 + 30);

        assertThat(requests).isEmpty();
        assertThat(alerts(Reason.PAUSED)).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"'atLeast': 3", "'desired': 3", "'pause': true", "'retire': true, 'force': true", "'clear': true"
            })
    void aDryRunChangesNothing(String request) {
        deploy(mac("max: 9"));
        cloud.clock.run(ofSeconds(10));
        List<StateStore.Item> before = stack.store.list("");

        Execution execution = execute("{'pool': 'ios', 'dryRun': true, " + request + "}");

        assertThat(execution.output().get("outcome").asText()).isEqualTo("planned");
        assertThat(execution.output().at("/pools/0/target").asInt()).isEqualTo(request.contains("3") ? 3 : 0);
        assertThat(stack.store.list("")).isEqualTo(before);
        assertThat(requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'pool': 'ios', 'atleast': 3}|did you mean",
                "{'pool': 'iso', 'atLeast': 3}|there is no pool",
                "{'pool': 'ios', 'atLeast': '3'}|whole number",
                "{'pool': 'ios', 'atLeast': -1}|whole number",
                "{'pool': 'ios', 'desired': 3, 'for': 'soon'}|not a duration",
                "{'pool': 'ios', 'desired': 3, 'retire': true}|only one of",
                "{'pool': 'ios', 'desired': 3, 'dryRun': 'yes'}|true or false",
                "{'retire': true}|needs",
                "{'pool': 'ios', 'atLeast': 3, 'at': '2026-03-04 09:00'}|with its zone",
                "{'pool': 'ios', 'atLeast': 3, 'at': '2020-03-04T09:00Z'}|in the next 366 days",
                "{'pool': 'ios', 'atLeast': 0, 'at': '2026-03-04T09:00Z'}|none to cancel",
                "{'pool': 'ios', 'desired': 3, 'at': '2026-03-04T09:00Z'}|goes with",
                "{'pool': 'ios', 'hold': 'h-1'}|an instance's id",
                "{'pool': 'ios', 'hold': 'i-1', 'for': '15d'}|at most 14d",
                "{'pool': 'ios', 'replace': 'i-1'}|not a machine",
                "[]|JSON object"
            })
    void aMalformedInputFailsAndChangesNothing(String input, String cause) {
        deploy(mac("max: 9"));

        Execution execution = execute(input);
        minutes(2);

        assertThat(execution.status()).isEqualTo(Execution.RunStatus.FAILED);
        assertThat(execution.cause()).contains(cause);
        assertThat(stack.store.list("live/request/")).isEmpty();
        assertThat(requests).isEmpty();
    }

    @Test
    void aRequestIsStoredWhileThePoolIsLocked() {
        deploy(fleet("min: 1, max: 9"));
        cloud.clock.runUntil(() -> !machines().isEmpty(), ofMinutes(1));
        executions.get(0).abort();

        Execution execution = execute("{'pool': 'linux', 'atLeast': 3}");
        assertThat(execution.output().get("outcome").asText()).isEqualTo("locked");
        minutes(7);

        assertThat(machines()).hasSize(3);
    }

    @Test
    void anEmptyInputReconcilesEveryPoolFromOneListingOfTheHosts() {
        deploy(mac("max: 1"));
        cloud.clock.run(Duration.ofSeconds(70)); // Between two scheduled passes.
        deploy(mac("max: 1") + "  wanted: {min: 1, max: 1}\n  other: {max: 1}\n");
        transport.calls.clear();

        JsonNode pools = execute("{}").output().get("pools");

        assertThat(pools.findValuesAsText("pool")).containsExactly("wanted", "ios", "other");
        assertThat(pools.findValuesAsText("outcome")).containsExactly("changed", "unchanged", "unchanged");
        assertThat(transport.calls("ec2:DescribeHosts")).isEqualTo(1);
    }

    @Test
    void aFloorOutlastsAPauseAndASecondResumeEndsIt() {
        deploy(fleet("max: 9, idleDelay: 0s"));
        execute("{'pool': 'linux', 'atLeast': 3}");
        execute("{'pool': 'linux', 'pause': true}");
        minutes(10);
        execute("{'pool': 'linux', 'clear': true}");
        minutes(20);
        assertThat(machines()).hasSize(3);

        execute("{'pool': 'linux', 'clear': true}");
        minutes(5);

        assertThat(machines()).isEmpty();
        assertThat(stack.operator().table().journals().get("linux").entries())
                .extracting(DecisionLog.Entry::text)
                .contains("asked by hand: paused", "asked by hand: resumed");
    }

    @Test
    void aBookedFloorIsReadyOnTimeAndNotLongBefore() {
        cloud.behaviour.hostPendingTime = ofMinutes(20);
        deploy(mac("max: 9"));
        execute("{'pool': 'ios', 'atLeast': 6, 'at': '2026-03-03T10:00:00+01:00', 'for': '8h'}");
        execute("{'pool': 'ios', 'atLeast': 9, 'at': '2026-03-02T20:00:00Z'}");
        execute("{'pool': 'ios', 'atLeast': 0, 'at': '2026-03-02T20:00:00Z'}");
        execute("{'pool': 'ios', 'pause': true}");
        execute("{'pool': 'ios', 'clear': true}");
        hours(31);
        assertThat(allocated).isEmpty();

        minutes(119);
        assertThat(ready()).hasSize(6);
        hours(26);
        assertThat(hosts()).isEmpty();
    }

    @Test
    void aBookingThatBeginsLaterBeatsAnExactSize() {
        deploy(fleet("max: 4"));
        execute("{'pool': 'linux', 'atLeast': 4, 'at': '2026-03-02T01:00:00Z'}");
        execute("{'pool': 'linux', 'desired': 1}");
        hours(1);
        assertThat(ready()).hasSize(4);
    }
}

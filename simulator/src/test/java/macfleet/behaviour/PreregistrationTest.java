package macfleet.behaviour;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import macfleet.state.runner.PreregisteredRunner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A burst of more machines than GitHub registers runners for in a minute. */
class PreregistrationTest extends ConnectorStackTest {
    private static final int LIMIT = 180;
    private static final int JOBS = 200;

    @BeforeEach
    void deployAFleetThatBootsInAMinute() {
        cloud.behaviour.fleetBoot = ofMinutes(1);
        deployOneJobFleet("github", "max: 400");
        minutes(2);
    }

    private Map<String, PreregisteredRunner> stored() {
        return stack.operator().connectors().preregistered.all();
    }

    private void launchABurst() {
        submit(JOBS, ofMinutes(30));
        cloud.clock.run(ofSeconds(5));
        assertThat(launched).hasSize(JOBS);
        assertThat(github().runners()).hasSize(LIMIT);
    }

    @Test
    void theFirstMinuteOfTheRateLimitPassesDuringTheBoot() {
        launchABurst();
        assertThat(stored()).hasSize(LIMIT);
        assertThat(github().secrets).noneMatch(stored().toString()::contains);

        runUntil(() -> ci.running() == JOBS, ofSeconds(65));
        minutes(1);

        assertThat(github().runners()).hasSize(JOBS);
        assertThat(stored()).isEmpty();
    }

    @Test
    void launchesCountTogetherAndTheEarlierMachinesArePreregistered() {
        submit(LIMIT, ofMinutes(30));
        cloud.clock.run(ofSeconds(10));
        List<String> earlier = launched.stream().map(machine -> machine.id).toList();
        assertThat(earlier).hasSize(LIMIT);
        assertThat(github().runners()).isEmpty();

        submit(20, ofMinutes(30));
        cloud.clock.run(ofSeconds(10));
        assertThat(stored()).containsOnlyKeys(earlier);
    }

    @Test
    void aBurstIsPreregisteredOnce() {
        launchABurst();
        long invocations = stack.lambda.invocations("RunnerFunction");

        submit(20, ofMinutes(30));
        cloud.clock.run(ofSeconds(10));

        assertThat(launched).hasSize(JOBS + 20);
        assertThat(stack.lambda.invocations("RunnerFunction")).isEqualTo(invocations);
    }

    @Test
    @Tag("slow")
    void aRunnerWhoseMachineNeverAsksIsRemovedFromGitHub() {
        launchABurst();
        String machine = launched.get(0).id;
        assertThat(github().runners()).anyMatch(name -> name.startsWith(machine));

        cloud.instances.terminate(launched.get(0));
        minutes(12);

        assertThat(github().runners()).hasSize(JOBS).noneMatch(name -> name.startsWith(machine));
        assertThat(stored()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aMachineIsNotGivenARunnerOfThePoolsFormerSettings() {
        launchABurst();
        List<String> preregistered = github().runners();

        deploy(fleet(
                "max: 400, waitCostPerHour: 0.001, github: {organization: example, labels: linux, jobTimeout: 2h}"));
        runUntil(() -> ci.running() == JOBS, ofMinutes(10));
        minutes(20);

        assertThat(github().runners()).hasSize(JOBS).doesNotContainAnyElementsOf(preregistered);
    }

    @Test
    @Tag("slow")
    void ifPreregisteringFailsMachinesGetTheirRunnersWhenTheyAsk() {
        github().rateLimitedUntil = cloud.now().plusSeconds(10);
        submit(JOBS, ofMinutes(30));
        cloud.clock.run(ofSeconds(5));
        assertThat(github().runners()).isEmpty();

        runUntil(() -> ci.running() == JOBS, ofSeconds(100));
        assertThat(launched).hasSize(JOBS);
        assertThat(logged).anyMatch(line -> line.contains("only after they boot"));
    }
}

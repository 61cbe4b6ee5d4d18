package macfleet.behaviour;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import macfleet.sim.ci.Incident;
import macfleet.sim.cloud.SimInstance;
import macfleet.state.Reason;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.services.ssm.model.SendCommandRequest;

/** A fleet with a connector meets a burst in one step, and bounds a mistake by money. At $4 an hour, 50 machines cost what 560 usual ones do. */
class BurstTest extends ConnectorStackTest {
    private static final double PRICE = 4;
    private static final int ONE_STEP = 50;

    private static final int JOBS = 200;

    /** One canary costs as much in this time as a usual one does in a day. */
    private static final Duration BROKEN_FOR = ofHours(2);

    enum Defect {
        NEVER_BOOTS,
        AGENT_NEVER_REPORTS,
        RUNNER_NEVER_ONLINE,
        RUNNER_GETS_NO_JOB
    }

    private void deployDear() {
        deployDear("");
    }

    private void deployDear(String settings) {
        deployOneJobFleet("github", "max: 400, prices: {m7i.large: 4, c6i.large: 4}" + settings);
        minutes(2);
    }

    private double bill() {
        return PRICE * launched.stream().mapToDouble(SimInstance::billedHours).sum();
    }

    @Test
    void idleSparesDoNotHoldBackALargerBurst() {
        deployDear(", min: 3");
        minutes(10);
        ci.forgetIdleRunners(3);
        submit(30, ofMinutes(10));
        cloud.clock.run(ofSeconds(5));

        assertThat(launched.size()).isGreaterThanOrEqualTo(30);
    }

    @Test
    void aBurstBeyondTheBoundGetsMoreMachinesAsTheFirstTakeJobs() {
        deployDear();
        submit(120, ofHours(1));
        cloud.clock.run(ofSeconds(30));
        assertThat(launched).hasSize(ONE_STEP);

        runUntil(() -> ci.started() == 120, ofMinutes(12));
        assertThat(alertTexts()).isEmpty();
    }

    @Test
    void aMatrixInANewPoolWaitsForOneBootAndIsBilledLittleMoreThanItsJobs() {
        cloud.behaviour.fleetBoot = ofMinutes(1);
        deployDear();
        submit(45, ofMinutes(10));
        runUntil(() -> ci.started() == 45, ofSeconds(70));
        minutes(30);

        assertThat(bill()).isLessThan(1.1 * PRICE * 45 * 11 / 60);
    }

    @Test
    void jobsThatAreCancelledAfterThreeMinutesCostLittle() {
        cloud.behaviour.fleetBoot = ofMinutes(1);
        deployDear();
        submit(JOBS, ofHours(1));
        minutes(3);
        List.copyOf(ci.server().open.values()).forEach(ci.server()::cancel);
        minutes(40);

        assertThat(bill()).isLessThan(50);
    }

    @Test
    @Tag("slow")
    void aLargeScaleInRemovesItsRunnersWithinGitHubsRateLimit() {
        deployOneJobFleet("github", "min: 300, max: 300");
        minutes(8);
        assertThat(github().runners()).hasSize(300);

        deployOneJobFleet("github", "max: 300");
        runUntil(() -> machines().isEmpty(), ofMinutes(30));

        assertThat(github().runners()).isEmpty();
        assertThat(github().overLimit).isZero();
        assertThat(alertTexts()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aCancelledScaleInLeavesNoMachineWaitingForTheRateLimit() {
        deployOneJobFleet("github", "min: 300, max: 300");
        minutes(8);
        deployOneJobFleet("github", "max: 300");
        runUntil(() -> slotsWithACiFailure() > 0, ofMinutes(30));

        deployOneJobFleet("github", "min: 300, max: 300");
        minutes(3);

        assertThat(launched.subList(0, 300)).anyMatch(SimInstance::alive);
        assertThat(slotsWithACiFailure()).isZero();
    }

    private long slotsWithACiFailure() {
        return stack.operator().connectors().reports.all().values().stream()
                .filter(slot -> slot.ciFailure() != null)
                .count();
    }

    @ParameterizedTest
    @EnumSource(Defect.class)
    @Tag("slow")
    void anImageThatStopsTakingJobsCostsLittleAndThePoolRecoversOnceItIsFixed(Defect defect) {
        Duration boot = cloud.behaviour.fleetBoot;
        deployDear();
        runUntilOver(job(ofMinutes(5)));
        minutes(30);
        switch (defect) {
            case NEVER_BOOTS -> cloud.behaviour.fleetBoot = ofHours(100);
            case AGENT_NEVER_REPORTS -> ci.agents().onlyProxy = "http://proxy.example.com";
            case RUNNER_NEVER_ONLINE -> incident(Incident.Kind.BROKEN_IMAGE, 0, BROKEN_FOR);
            case RUNNER_GETS_NO_JOB -> incident(Incident.Kind.HELD_JOBS, 0, BROKEN_FOR);
        }
        submit(JOBS, ofHours(2));
        for (int part = 1; part < 8; part++) {
            cloud.clock.after(BROKEN_FOR.multipliedBy(part).dividedBy(8), () -> submit(JOBS / 10, ofHours(2)));
        }
        cloud.clock.run(BROKEN_FOR);
        assertThat(bill()).isLessThan(50);
        assertThat(alertTexts()).isNotEmpty();

        cloud.behaviour.fleetBoot = boot;
        ci.agents().onlyProxy = null;
        int started = ci.started();
        runUntil(() -> ci.started() > started + ONE_STEP, ofMinutes(35));
    }

    @Test
    void aFailedLaunchOfSilentMachinesEndsWithoutADrainForEach() {
        deployDear();
        ci.agents().onlyProxy = "http://proxy.example.com";
        submit(ONE_STEP, ofHours(1));
        minutes(12);

        assertThat(machines()).hasSize(1);
        assertThat(requests(SendCommandRequest.class).stream()
                        .filter(command -> command.comment().equals("macfleet drain"))
                        .count())
                .isBetween(1L, 30L);
    }

    @Test
    void anImageThatIsOnlySlowGetsMoreTimeOnceOneMachineHasComeUp() {
        cloud.behaviour.fleetBoot = ofMinutes(12);
        deployDear();
        submit(60, ofHours(2));

        runUntil(() -> ci.started() == 60, ofMinutes(70));
        assertThat(launched.size()).isLessThan(60 + ONE_STEP);
    }

    @Test
    void instancesThatEc2EndsAtTheirLaunchDoNotEndTheRestOfTheBurst() {
        deployDear();
        submit(20, ofHours(1));
        cloud.clock.run(ofSeconds(5));
        List<SimInstance> healthy = List.copyOf(launched.subList(3, 20));
        List.copyOf(launched.subList(0, 3)).forEach(cloud.instances::terminate);

        runUntil(() -> ci.started() == 20, ofMinutes(8));
        assertThat(healthy).allMatch(SimInstance::alive);
    }

    @Test
    void aDudDoesNotKeepTheRoomThatItsReplacementNeeds() {
        deployOneJobFleet("github", "max: 2");
        submit(2, ofHours(3));
        cloud.clock.run(ofSeconds(5));
        launched.get(0).breakAgent();

        runUntil(() -> ci.started() == 2, ofMinutes(40));
    }

    @Test
    void aFewDudsInABurstDoNotTripTheBreaker() {
        deployDear();
        submit(12, ofHours(1));
        cloud.clock.run(ofSeconds(5));
        launched.subList(8, 12).forEach(SimInstance::breakAgent);
        minutes(30);

        assertThat(alerts(Reason.BREAKER)).isEmpty();
        assertThat(ci.started()).isEqualTo(12);
    }
}

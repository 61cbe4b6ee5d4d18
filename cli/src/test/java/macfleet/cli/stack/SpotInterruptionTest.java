package macfleet.cli.stack;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import macfleet.model.CiJob;
import macfleet.sim.ci.SimJob;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.sdk.FaultInjector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a Spot machine that EC2 takes back, and of its job. */
class SpotInterruptionTest extends FleetCommandsTest {
    private static final String BUILDKITE = "buildkite: {organization: example, cluster: default, queue: linux}";
    private static final String SPOT = ", purchase: [spot], prices: {m7i.large: 1}";

    @TempDir
    Path folder;

    private SimJob start(Duration takes, boolean fails) {
        SimJob job = ci.submit(takes, each -> each.fails = fails);
        for (int waited = 0; job.startedAt == null && waited < 900; waited++) {
            cloud.clock.run(ofSeconds(1));
        }
        assertThat(job.startedAt).isNotNull();
        return job;
    }

    private SimInstance busyMachine() {
        return machines().stream()
                .filter(machine -> machine.jobs() > 0)
                .findFirst()
                .orElseThrow();
    }

    private JsonNode interruptions(String arguments) {
        return run("explain --json " + arguments).json().get("interruptions");
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, false", "false, true"})
    @Tag("slow")
    void anInterruptedJobIsExplainedAsThatBeforeAndAfterGitHubFailsIt(boolean warned, boolean reuse) {
        deploy(GITHUB + SPOT + ", reuse: " + reuse);
        SimJob job = start(ofHours(2), false);
        SimInstance machine = busyMachine();
        minutes(28);
        if (warned) {
            cloud.instances.interrupt(machine);
        }
        minutes(2);
        if (!warned) {
            cloud.instances.takeBack(machine);
        }

        minutes(2);
        assertThat(job.status).isEqualTo(CiJob.Status.RUNNING);
        assertThat(run("explain --job " + job.id).out())
                .contains("A Spot interruption ended it: EC2 took back " + machine.id);
        assertThat(interruptions("linux").findValuesAsText("runnerName")).hasSize(1);

        minutes(70);
        assertThat(job.ending).isEqualTo(SimJob.Ending.FAILED);
        assertThat(interruptions("--job " + job.id).at("/0/lostSeconds").asLong())
                .isBetween(1800L, warned ? 1805L : 1860L);
        assertThat(interruptions("linux --around 2h")).hasSize(1);
        assertThat(run("explain linux --around 2h").out()).contains("Spot interruptions", "which ended", "after 30m");
        assertThat(alerts()).isEmpty();
        assertThat(machines()).isEmpty();
    }

    @Test
    void theReportCountsInterruptedJobsAndTheirHoursButNoOtherFailure() throws IOException {
        deploy(GITHUB + SPOT);
        start(ofMinutes(6), true);
        minutes(10);
        for (int minutes : new int[] {30, 60}) {
            start(ofHours(2), false);
            minutes(minutes);
            cloud.instances.takeBack(busyMachine());
        }
        minutes(12);
        JsonNode beforeTheHourIsSummed = pool("report").get("jobs");
        minutes(120);

        JsonNode jobs = pool("report").get("jobs");
        assertThat(jobs.get("count").asInt()).isEqualTo(3);
        assertThat(jobs.get("interrupted").asInt()).isEqualTo(2);
        assertThat(jobs.get("lostHours").asDouble()).isCloseTo(1.5, within(0.04));
        assertThat(jobs.at("/projects/0/jobHours").asDouble()).isCloseTo(1.6, within(0.04));
        assertThat(beforeTheHourIsSummed.get("lostHours")).isEqualTo(jobs.get("lostHours"));
        Path page = folder.resolve("month.html");

        assertThat(run("report --report " + page).out())
                .contains("Jobs ended by Spot interruptions")
                .containsPattern("linux +2 +66.7% +1.5");
        assertThat(Files.readString(page)).contains("<td>linux</td><td>2</td><td>66.7%</td><td>1.5</td>");
        List<String> csv = run("report --csv").out().lines().toList();
        assertThat(csv.get(0)).contains(",interrupted_jobs,lost_hours,");
        assertThat(csv.get(1)).contains(",2," + jobs.get("lostHours").asText() + ",");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobThatEndsByItselfAfterTheWarningWasNotInterrupted(boolean fails) {
        deploy(GITHUB + SPOT);
        SimJob job = start(ofMinutes(10), fails);
        minutes(9);
        cloud.instances.interrupt(busyMachine());
        minutes(15);

        assertThat(interruptions("--job " + job.id)).isEmpty();
        assertThat(pool("report").at("/jobs/interrupted").asInt(-1)).isZero();
    }

    @Test
    void aReusedMachinesEarlierFailureIsNotBlamedOnItsInterruption() {
        deploy(GITHUB + SPOT + ", reuse: true, min: 1, max: 1");
        SimJob earlier = start(ofMinutes(5), true);
        minutes(6);
        SimJob cutShort = start(ofHours(1), false);
        minutes(3);
        cloud.instances.takeBack(busyMachine());
        minutes(15);

        assertThat(interruptions("--job " + earlier.id)).isEmpty();
        assertThat(interruptions("--job " + cutShort.id)).hasSize(1);
    }

    @Test
    void aWarningThatComesAsADrainIsCancelledStillStopsNewJobs() {
        deploy(GITHUB + SPOT + ", min: 1, reuse: true");
        minutes(10);
        SimInstance machine = machines().get(0);
        stack.operator().connectors().setDraining(machine.id, true, false);
        long drainSteps = stack.lambda.invocations("DrainFunction");
        AtomicBoolean warned = new AtomicBoolean();
        transport.faults = new FaultInjector() {
            @Override
            public Fault onCall(String action) {
                if (stack.lambda.invocations("DrainFunction") > drainSteps && !warned.getAndSet(true)) {
                    cloud.instances.interrupt(machine);
                    cloud.clock.run(ofSeconds(1));
                }
                return Fault.NONE;
            }
        };

        for (int waited = 0; !warned.get() && waited < 120; waited++) {
            cloud.clock.run(ofSeconds(1));
        }

        assertThat(warned).isTrue();
        assertThat(stack.operator()
                        .connectors()
                        .access
                        .get(machine.id)
                        .orElseThrow()
                        .draining())
                .isTrue();
    }

    @Test
    void aBuildkiteJobIsReportedToo() {
        deploy(BUILDKITE + SPOT);
        start(ofHours(2), false);
        minutes(30);
        cloud.instances.takeBack(busyMachine());
        minutes(20);

        assertThat(pool("report").at("/jobs/interrupted").asInt()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"github, false, false", "github, true, false", "github, true, true", "buildkite, false, true"})
    void anIdleMachineTakesNoJobAfterItsWarning(String system, boolean reuse, boolean paused) {
        deploy((system.equals("github") ? GITHUB : BUILDKITE) + SPOT + ", min: 1, reuse: " + reuse);
        minutes(10);
        if (paused) {
            run("pause linux");
        }
        cloud.instances.interrupt(machines().get(0));
        cloud.clock.run(ofSeconds(2));
        ci.submit(ofMinutes(10));
        minutes(5);
        run("resume linux");
        minutes(10);

        assertThat(ci.started()).isOne();
        assertThat(ci.killed()).isZero();
    }

    @Test
    void machinesThatAreTakenBackUnwarnedAsTheyBootDoNotCountAgainstTheImage() {
        deploy(GITHUB + SPOT);
        minutes(2);
        ci.submit(ofMinutes(5));
        int takenBack = 0;
        for (int step = 0; step < 240 && takenBack < 5; step++) {
            cloud.clock.run(ofSeconds(15));
            takenBack += machines().size();
            machines().forEach(cloud.instances::takeBack);
        }
        minutes(2);

        assertThat(takenBack).isGreaterThanOrEqualTo(5);
        assertThat(stack.operator()
                        .table()
                        .state("linux")
                        .orElseThrow()
                        .value()
                        .breaker()
                        .failures())
                .isZero();
        minutes(5);
        assertThat(ci.started()).isOne();
    }
}

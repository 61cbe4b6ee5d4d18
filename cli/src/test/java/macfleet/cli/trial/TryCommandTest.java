package macfleet.cli.trial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import macfleet.Json;
import macfleet.Outcome;
import macfleet.cli.Macfleet;
import macfleet.cli.stack.StackLocator;
import macfleet.cli.terminal.Terminal;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Scripted sessions. Most give a history of a few jobs, with which the first prompt comes after one simulated hour. */
class TryCommandTest {
    private static final StackLocator REAL_AWS = (stack, region, profile) -> {
        throw new AssertionError("try looked for a real stack");
    };
    private static final String ONE_JOB = "2026-06-01T00:10:00Z,600,";
    private static final String IOS = """
            pools:
              ios:
                kind: mac
                instanceTypes: [mac2-m2.metal]
                max: 1
                image: ami-0123456789abcdef0
                github: {organization: acme, labels: [ios]}
            """;
    private static final String ON_METRICS = """
              old:
                kind: mac
                instanceTypes: [mac2.metal]
                max: 2
                launchTemplate: {name: runner, version: $Latest}
                drain: {command: /usr/local/bin/stop-agent}
                demand:
                  queue:
                    queued: {namespace: CI, metric: QueuedJobs}
                    running: {namespace: CI, metric: RunningJobs}
            """;
    private static final String VMS_AND_A_FLEET = """
              vms:
                kind: mac
                instanceTypes: [mac2-m2.metal]
                max: 2
                buildkite: {organization: acme, cluster: Default, queue: macs}
                vms:
                  images: {xcode-16: registry.example.com/macos:16, xcode-26: registry.example.com/macos:26}
              linux:
                kind: fleet
                instanceTypes: [c7i.2xlarge]
                max: 3
                subnets: [subnet-0123456789abcdef0]
                github: {organization: acme, labels: [linux-ci]}
            """;

    @TempDir
    Path folder;

    @Test
    @Tag("slow")
    void withNoArgumentsItStartsInABusyHourOfTheSecondDay() {
        Outcome session = session("report --json\ndoctor");

        JsonNode ios = results(session).get(0).at("/pools/0");
        assertThat(ios.findValue("pool").asText()).isEqualTo("ios");
        assertThat(ios.toString()).contains("my-org/app");
        assertThat(session.err()).containsPattern("It is 2026-03-03 15:00 UTC. ios: [1-9]\\d? running");
        assertThat(session.out()).contains("ios: nothing wrong found");
    }

    @Test
    @Tag("slow")
    void everyStackCommandWorksWithItsOptionsAndQuestions() {
        String machine =
                StringUtils.substringBetween(oneJob(IOS, "status --json").out(), "\"i-", "\"");

        Outcome session = oneJob(1, IOS, """
                # A comment, and then an empty line.

                ./macfleet status
                macfleet plan ios
                explain ios --at='30m ago' --around "1 h"
                report --csv
                doctor
                jobs stack
                hold --help
                help replace
                pause ios
                resume ios
                hold i-%1$s --until 'in 2h'
                replace i-%1$s --dry-run
                scale ios 1 --yes
                disown ios
                n
                retire ios
                y
                """.formatted(machine));

        assertThat(session.err())
                .contains("Read \"30m ago\" as Monday 2026-06-01 ", "Exported 1 job", "Nothing was changed")
                .doesNotContain("has no command", "Unknown option", "Unmatched", "Missing required", "Exception");
        assertThat(session.out()).contains("Usage: macfleet hold", "Usage: macfleet replace", "i-" + machine);
        assertThat(oneJob(IOS, "retire ios --json\ny").out()).contains("draining i-" + machine);
        assertThat(oneJob(1, IOS, "retire ios --json\nn\nwait 5m\nstatus --json")
                        .out())
                .doesNotContain("draining i-");
    }

    @Test
    void aPoolsSecurityGroupsAreMadeUpAndAQuestionLeavesTheNextCommandToRun() {
        String session = oneJob(1, IOS + "    securityGroups: [sg-0123456789abcdef0]\n", "retire ios\nstatus")
                .out();

        assertThat(session).contains("ios (mac)", "1 idle").doesNotContain("security group");
    }

    @Test
    @Tag("slow")
    void doctorReportsABudgetThatIsSpent() {
        String session = oneJob(1, IOS + "    monthlyBudget: 30\n", "pause ios\nwait 40h\ndoctor")
                .out();

        assertThat(session).contains("of its monthlyBudget of $30.00");
    }

    @Test
    void fromAPipeTheSameScriptGivesTheSameOutput() {
        String script = "queue ios 3\nwait 20m\nspeed 60\nstatus\nexplain ios";

        Outcome first = oneJob(2, IOS, script);

        assertThat(first).isEqualTo(oneJob(2, IOS, script));
        assertThat(first.err()).contains("Mon 01:20> status", "the clock moves only when told");
    }

    @Test
    void eachJobOfAHistoryGoesToThePoolThatCanRunIt() {
        Outcome session = session(
                "wait 2h\njobs stack --pool linux\njobs stack --pool vms",
                history(
                        "2026-06-01T00:10:00Z,601,linux-ci",
                        "2026-06-01T00:11:00Z,602,xcode-26",
                        "2026-06-01T00:12:00Z,603,ios",
                        "2026-06-01T01:30:00Z,604,windows"),
                "--config",
                write("pools.yaml", IOS + ON_METRICS + VMS_AND_A_FLEET));

        assertThat(session.err())
                .contains(
                        "1 job for ios, 1 job for vms, 1 job for linux, 1 job for old", "give `prices` for c7i.2xlarge")
                .containsSubsequence("> wait 2h", "The history ran out at 2026-06-01 01:30 UTC");
        assertThat(session.out()).containsSubsequence(",601,,linux-ci,", ",1204,macs,");
    }

    @Test
    void jobsThatFitNoPoolAreCountedOrRefused() {
        Path config = write("pools.yaml", IOS);
        String other = "2026-06-01T00:20:00Z,600,macos-15";

        assertThat(session("", history(ONE_JOB + "ios", other), "--config", config)
                        .err())
                .contains("1 job for ios", "Left out: 1 job that no pool can run");
        assertThat(session("", history(ONE_JOB + "ios", other), "--config", config, "--ignore-labels")
                        .err())
                .contains("2 jobs for ios");
        Outcome none = run("", history(other), "--config", config);
        assertThat(none.code()).isEqualTo(2);
        assertThat(none.err()).contains("No job of the history fits a pool", "macos-15", "--ignore-labels");
    }

    @Test
    void aFilterWithoutAHistoryIsRefused() {
        Outcome refused = run("", "--label", "ios");

        assertThat(refused.code()).isEqualTo(2);
        assertThat(refused.err()).contains("needs one");
    }

    @Test
    @Tag("slow")
    void aQueuedJobCanBeExplainedByTheIdThatIsShown() {
        String config = IOS + VMS_AND_A_FLEET;
        String queue = "queue vms --label xcode-26 --for 5m\nqueue linux\nwait 80m\n";
        String[] ids = StringUtils.substringsBetween(oneJob(config, queue).err(), "`explain --job ", "`");

        Outcome session = oneJob(config, queue + "explain --json --job " + ids[0] + "\nexplain --json --job " + ids[1]);

        assertThat(results(session))
                .extracting(each -> each.path("pool").asText())
                .containsExactly("vms", "linux");
    }

    @Test
    void anAlertIsShownOnceBeforeTheNextPrompt() {
        Outcome session = oneJob(IOS, "queue ios 20 --for 1h\nwait 2h\nwait 1m");

        assertThat(session.err())
                .containsOnlyOnce("Alert, ")
                .containsSubsequence("> wait 2h", "Alert, Mon 02:", "max is 1", "> wait 1m");
    }

    @Test
    void aDeployChangesTheRunningStackAndAddsPools() {
        Path edited = write("edited.yaml", IOS.replace("max: 1", "max: 3").replace("[ios]", "[apple]") + ON_METRICS);

        Outcome session = oneJob(IOS, "deploy " + edited + "\nqueue ios 9 --for 3h\nqueue old --for 3h\nwait 1h");

        assertThat(session.err()).contains("ios: 3 running, 6 queued. old: 1 running, 0 queued.");
    }

    @Test
    void deployingAnUnchangedConfigReplacesNoMachine() {
        Outcome session = oneJob("pools:\n" + ON_METRICS, "deploy\nwait 1h\nstatus --json");

        assertThat(session.err()).contains("Deployed ");
        assertThat(session.out()).contains("launched i-").doesNotContain("draining i-");
    }

    @Test
    void aRefusedDeployLeavesTheLastConfig() {
        Outcome session = oneJob(
                2,
                IOS,
                "deploy " + write("broken.yaml", IOS.replace("max: 1", "max: many"))
                        + "\ndeploy " + write("dropped.yaml", "pools:\n" + ON_METRICS)
                        + "\ndeploy " + write("moved.yaml", "pools:\n" + ON_METRICS.replace("old:", "ios:"))
                        + "\ndeploy " + write("two.yaml", IOS + VMS_AND_A_FLEET.replace("acme", "other"))
                        + "\nqueue ios --for 1h\nwait 5m");

        assertThat(session.err())
                .containsSubsequence(
                        "broken.yaml:5:",
                        "macfleet retire ios",
                        "cannot change where pool ios",
                        "one organization of each",
                        "ios: 1 running")
                .doesNotContain("Deployed");
    }

    @Test
    void theJobsOfAPoolThatObservesRunElsewhereUntilItActs() {
        Path acting = write("acting.yaml", IOS);

        Outcome session = oneJob(
                IOS + "    observe: true\n", "jobs stack\ndeploy " + acting + "\nqueue ios\nwait 1h\njobs stack");

        assertThat(session.out()).containsSubsequence(",elsewhere-1,", ",elsewhere-1,", ",i-0");
    }

    @Test
    void aScenarioIsForTheNamedPool() {
        Outcome session = session(
                "queue linux --for 1h\nqueue ios --for 1h\nwait 15m",
                history(ONE_JOB),
                "--config",
                write("pools.yaml", IOS + VMS_AND_A_FLEET),
                "--pool",
                "linux",
                "--scenario",
                write("scenario.yaml", "boot: 30m\nprices: {c7i.2xlarge: 0.4}"));

        assertThat(session.err())
                .contains(
                        "The history has 1 job for linux,", "ios: 1 running, 0 queued.", "linux: 0 running, 1 queued.")
                .doesNotContain("give `prices`");
    }

    @Test
    void nothingTypedReachesARealService() {
        Outcome session = oneJob(2, IOS, """
                connect github --organization acme
                jobs github acme
                jobs buildkite acme
                status --stack production
                status --profile admin
                jobs stack --region eu-west-1
                """);

        assertThat(session.out()).isEmpty();
        assertThat(session.err()).contains("no command \"connect\"", "'github'", "'buildkite'");
        assertThat(StringUtils.countMatches(session.err(), "only its simulated stack"))
                .isEqualTo(3);
    }

    @Test
    void itSurvivesBadCommandsAndStopsAtQuit() {
        Outcome session = session(2, """
                explain 'ios
                status > file
                status --no-such-option
                wait
                wait soon
                wait 999999999d
                queue nope
                queue ios 0
                queue ios --for 0s
                deploy
                deploy no-such-file.yaml
                quit
                status
                """, history(ONE_JOB));

        assertThat(session.out()).isEmpty();
        assertThat(session.err())
                .containsSubsequence(
                        "A quote is not closed",
                        "not a shell",
                        "Unknown option",
                        "Give a duration",
                        "not a duration",
                        "at most 366d",
                        "no pool \"nope\"",
                        "COUNT takes",
                        "--for takes",
                        "max: 14",
                        "no such file")
                .endsWith("Mon 01:00> quit" + System.lineSeparator());
    }

    static Stream<Path> examples() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("examples"), 2)) {
            return files.filter(file -> file.endsWith("pools.yaml")).sorted().toList().stream();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    @Tag("slow")
    void doctorFindsNoProblemInAnExample(Path config) {
        Outcome session = session("doctor --json", history(ONE_JOB), "--config", config);

        assertThat(results(session).get(0).required("findings").findValuesAsText("level"))
                .doesNotContain("problem");
    }

    @Test
    @Timeout(120)
    void onATerminalTheClockRunsWhileNothingIsTyped() throws IOException {
        PipedWriter keyboard = new PipedWriter();
        BufferedReader in = new BufferedReader(new PipedReader(keyboard));
        keyboard.write("speed 3600\n");
        StringWriter screen = new StringWriter() {
            @Override
            public void flush() {
                if (toString().contains("The history ran out")) {
                    IOUtils.closeQuietly(keyboard);
                }
            }
        };
        Terminal terminal = new Terminal(new PrintWriter(new StringWriter()), new PrintWriter(screen, true), in, true);

        int code = Macfleet.run(
                terminal,
                REAL_AWS,
                "try",
                history(ONE_JOB, "2026-06-01T01:30:00Z,600,").toString());

        assertThat(code).isZero();
        assertThat(screen.toString())
                .containsSubsequence("Mon 01:00> ", "Each second is now 1h.", "The history ran out");
    }

    private Outcome oneJob(String config, String typed) {
        return oneJob(0, config, typed);
    }

    private Outcome oneJob(int exitCode, String config, String typed) {
        return session(exitCode, typed, history(ONE_JOB), "--config", write("pools.yaml", config));
    }

    private static Outcome session(String typed, Object... args) {
        return session(0, typed, args);
    }

    private static Outcome session(int exitCode, String typed, Object... args) {
        Outcome outcome = run(typed, args);
        assertThat(outcome.code()).as(outcome.err()).isEqualTo(exitCode);
        assertThat(outcome.err()).doesNotContain("\tat ", "not modelled");
        return outcome;
    }

    private static Outcome run(String typed, Object... args) {
        return Outcome.of(
                REAL_AWS,
                typed,
                Stream.concat(Stream.of("try"), Stream.of(args).map(String::valueOf))
                        .toArray(String[]::new));
    }

    /** The JSON documents with which the output begins. */
    private static List<JsonNode> results(Outcome session) {
        String json = session.out().substring(0, session.out().lastIndexOf("\n}") + 2);
        try {
            return Json.MAPPER
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(json)
                    .readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path history(String... rows) {
        return write("jobs.csv", "queued_at,duration_seconds,labels\n" + String.join("\n", rows) + "\n");
    }

    private Path write(String name, String text) {
        try {
            return Files.writeString(folder.resolve(name), text, UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

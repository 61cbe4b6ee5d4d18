package macfleet.cli.stack;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import macfleet.Outcome;
import macfleet.cli.Macfleet;
import macfleet.cli.terminal.Terminal;
import macfleet.model.Tags;
import macfleet.sim.cloud.HostGroup;
import macfleet.sim.cloud.LaunchResources;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimHost;
import macfleet.sim.cloud.SimImage;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.cloud.SimReservation;
import macfleet.sim.sdk.SimTransport;
import macfleet.sim.stack.ClientDecorator;
import macfleet.sim.stack.SimulatedStack;
import macfleet.store.StateStore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StackCommandsTest {
    private static final String ZONE = "us-east-1a";

    private final SimAccount cloud = new SimAccount(Instant.parse("2026-03-02T00:00:00Z"));
    private final SimulatedStack stack =
            new SimulatedStack(new SimTransport(cloud), "macfleet", Map.of(), ClientDecorator.NONE);

    @TempDir
    Path folder;

    private static String config(String ios) {
        return "defaults: {drain: {command: stop}, kind: mac, instanceTypes: [mac2-m2.metal], max: 4}\npools:\n  ios: {"
                + ios + "}\n";
    }

    private Outcome run(String command) {
        return answer("", command);
    }

    private Outcome answer(String typed, String command) {
        return Outcome.of(connector(), typed, command.split(" "));
    }

    private Outcome onATerminal(String typed, String command) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(
                new PrintWriter(out), new PrintWriter(err), new BufferedReader(new StringReader(typed)), true);
        return new Outcome(Macfleet.run(terminal, connector(), command.split(" ")), out.toString(), err.toString());
    }

    private StackLocator connector() {
        StackClients connection = OperatorClients.of(stack);
        return (name, region, profile) -> connection;
    }

    @Test
    void scaleStatesTheWholeCommitmentAndBuysOnlyOnAYes() {
        stack.deployments.deploy(config(""));

        for (String typed : List.of("", "n\n")) {
            Outcome refused = answer(typed, "scale ios 3");
            assertThat(refused.err()).contains("up to 3 new hosts", "$63.22", "Nothing was changed");
            assertThat(refused.code()).isEqualTo(1);
        }
        cloud.clock.run(ofMinutes(5));
        assertThat(cloud.hosts.held()).isEmpty();

        assertThat(answer("y\n", "scale ios 3").out())
                .contains("ios: at least 3 until", "The target is 3.", "allocated h-");
        cloud.clock.run(ofMinutes(30));
        assertThat(cloud.hosts.held()).hasSize(3);
        assertThat(run("scale ios 2 --exactly --for 2h").err()).doesNotContain("Go ahead");
        assertThat(cloud.instances.alive()).hasSize(2);
    }

    @Test
    void aBookingTakesATimeAsPeopleTypeItAndIsCancelledByTheTimeShown() {
        stack.deployments.deploy(config(""));
        cloud.clock.run(ofSeconds(100));

        Outcome booked = Outcome.of(connector(), "y\n", "scale", "ios", "2", "--at", "tuesday 10:00 Europe/Berlin");
        assertThat(booked.err()).contains("(2026-03-03 09:00 UTC)", "allocates up to 2 hosts");
        assertThat(Outcome.of(connector(), "y\n", "scale", "ios", "4", "--at", "in 3h")
                        .err())
                .contains("2026-03-02 03:02 UTC");
        assertThat(run("scale ios 0 --at 2026-03-02T03:02Z").code()).isZero();
        assertThat(run("scale ios 1 --at 2026-03-01T09:00Z").err()).contains("which has passed");
        assertThat(run("scale ios 1 --at 2026-03-04T09:00Z --exactly").code()).isEqualTo(2);

        cloud.clock.run(ofHours(24));
        assertThat(cloud.hosts.held()).isEmpty();
        cloud.clock.run(ofHours(9));
        assertThat(run("status").out()).contains("2 ready");
    }

    @Test
    void holdKeepsAMachineUntilItsTimeAndReplaceTakesAHostsId() {
        stack.deployments.deploy(config("min: 2, max: 2"));
        cloud.clock.run(ofHours(1));
        SimInstance held = cloud.hosts.held().get(0).instance();
        SimHost host = cloud.hosts.held().get(1);
        SimInstance replaced = host.instance();

        assertThat(Outcome.of(connector(), "", "hold", held.id, "--until", "5am UTC")
                        .err())
                .contains("until 2026-03-02 05:00 UTC costs up to $3.51");
        assertThat(run("hold " + held.id + " --until soon").err()).contains("is not a time");
        assertThat(run("replace i-0").err()).contains("has no machine \"i-0\"");
        assertThat(run("replace " + host.id + " --dry-run").out()).contains("nothing was changed");
        assertThat(cloud.instances.alive()).contains(replaced);
        assertThat(run("replace " + host.id).out()).contains(replaced.id);

        cloud.clock.run(ofMinutes(230));
        assertThat(cloud.instances.alive()).contains(held).doesNotContain(replaced);
        cloud.clock.run(ofMinutes(30));
        assertThat(cloud.instances.alive()).doesNotContain(held);
    }

    @Test
    void disownSaysWhatGoesOnBeingBilledAndGoesAheadOnlyOnAYes() {
        stack.deployments.deploy(config("min: 1"));
        cloud.clock.run(ofHours(1));
        SimHost host = cloud.hosts.held().get(0);

        Outcome refused = answer("n\n", "disown ios");
        assertThat(refused.err()).contains(host.id, host.instance().id, "$21.07 a day", "Nothing was changed");
        assertThat(host.tags()).containsKey(Tags.POOL);

        assertThat(answer("y\n", "disown ios").code()).isZero();
        assertThatThrownBy(stack.deployments::delete)
                .hasMessageContaining("about 12m after")
                .hasMessageNotContaining("retire");
        cloud.clock.run(ofMinutes(30));
        assertThat(host.tags()).doesNotContainKey(Tags.POOL);
        assertThat(cloud.instances.alive()).containsExactly(host.instance());
        assertThat(run("disown ios").out()).contains("the stack can be deleted");
    }

    @Test
    void pauseResumeAndRetireFollowTheirExecutions() {
        stack.deployments.deploy(config("min: 1"));
        cloud.clock.run(ofHours(1));

        assertThat(run("pause ios --json").json().get("outcome").asText()).isEqualTo("paused");
        assertThat(run("status").out()).contains("ios (mac): paused");
        assertThat(run("resume ios --json").json().get("outcome").asText()).isEqualTo("unchanged");
        run("scale ios 1");
        assertThat(run("resume ios").out()).contains("in place of \"at least 1 until");
        assertThat(run("retire ios --dry-run").out()).contains("nothing was changed");
        assertThat(cloud.instances.alive()).hasSize(1);
        assertThat(run("retire ios --yes").out())
                .contains("ios: retir", "should hold nothing from 2026-03-03 00:00 UTC");
        cloud.clock.run(ofDays(1));
        assertThat(cloud.hosts.held()).isEmpty();
    }

    @Test
    void onATerminalRetireSaysWhatItGivesUpAndGoesAheadOnlyOnAYes() {
        SimHost kept =
                cloud.hosts.allocate("mac2-m2.metal", ZONE, Map.of(Tags.POOL, "macfleet/ios", Tags.KEEP, "true"));
        SimHost other = cloud.hosts.allocate("mac2-m2.metal", ZONE, Map.of(Tags.POOL, "macfleet/ios"));
        stack.deployments.deploy(config("min: 2"));
        cloud.clock.run(ofHours(2));

        for (String typed : List.of("", "n\n")) {
            Outcome refused = onATerminal(typed, "retire ios");
            assertThat(refused.err())
                    .contains(
                            "drain and terminate 2 machines",
                            other.instance().id,
                            "release 1 host: " + other.id,
                            "hand back 1 kept host: " + kept.id,
                            "add --yes")
                    .doesNotContain("every build");
            assertThat(refused.code()).isEqualTo(1);
        }
        assertThat(onATerminal("n\n", "retire ios --force --json").err()).contains("end every build", "add --yes");
        assertThat(onATerminal("", "retire ios --dry-run").err())
                .contains("Retiring ios would")
                .doesNotContain("Go ahead");
        assertThat(stack.store.list("live/request/")).isEmpty();

        assertThat(onATerminal("y\n", "retire ios").code()).isZero();
        cloud.clock.run(ofDays(1));
        assertThat(cloud.hosts.held()).containsExactly(kept);
    }

    @ParameterizedTest
    @CsvSource({"true,retire ios --yes", "true,retire ios --force -y", "false,retire ios --yes"})
    @Tag("slow")
    void retireDoesNotAskWithYes(boolean terminal, String command) {
        stack.deployments.deploy(config("min: 1"));
        cloud.clock.run(ofHours(1));

        Outcome retired = terminal ? onATerminal("", command) : run(command);

        assertThat(retired.err()).contains("release 1 host").doesNotContain("Go ahead");
        assertThat(retired.code()).isZero();
        cloud.clock.run(ofDays(1));
        assertThat(cloud.hosts.held()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"retire ios", "retire ios --force", "retire ios --json"})
    void retireRefusesWithNoTerminalAndNoYes(String command) {
        stack.deployments.deploy(config("min: 1, drain: none"));
        cloud.clock.run(ofHours(1));

        Outcome refused = run(command);

        assertThat(refused.err()).contains("end every running build", "Nothing was changed", "add --yes");
        assertThat(refused.code()).isEqualTo(1);
        assertThat(stack.store.list("live/request/")).isEmpty();
    }

    @Test
    void retireSaysWhetherTheStackCanBeDeleted() {
        stack.deployments.deploy(config("") + "  linux: {kind: fleet, instanceTypes: [m7i.large], min: 1}\n");
        cloud.clock.run(ofHours(1));

        assertThat(onATerminal("", "retire ios").out())
                .contains("The pool holds nothing", "cannot be deleted until these pools hold nothing: linux.");
        assertThatThrownBy(stack.deployments::delete).hasMessageContaining("macfleet retire linux");

        run("retire linux --yes");
        cloud.clock.run(ofHours(1));
        assertThat(run("retire linux").out()).contains("the stack can be deleted");
        assertThatNoException().isThrownBy(stack.deployments::delete);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "scale iso 1",
                "scale ios -1",
                "scale ios 1 --for ever",
                "scale ios many",
                "retire iso",
                "status iso",
                "plan --config missing.yaml"
            })
    void badInputExitsWithTwoAndStoresNothing(String command) {
        stack.deployments.deploy(config(""));

        assertThat(run(command).code()).isEqualTo(2);
        assertThat(stack.store.list("live/request/")).isEmpty();
    }

    @Test
    void statusShowsHostsReservationsSpendAndDecisions() {
        cloud.reservations.add(new SimReservation("cr-01", "m7i.large", ZONE, 3));
        stack.deployments.deploy(
                config("min: 1, monthlyBudget: 900") + "  linux: {kind: fleet, instanceTypes: [m7i.large], min: 2}\n");
        cloud.clock.run(ofHours(10));

        JsonNode pools = run("status --json").json().get("pools");

        assertThat(pools.at("/0/hosts/0/state").asText()).isEqualTo("up");
        assertThat(pools.at("/0/hosts/0/cost").asDouble()).isEqualTo(8.78);
        assertThat(pools.at("/0/hosts/0/earliestRelease").asText()).startsWith("2026-03-03T00:00");
        assertThat(pools.at("/1/reservations/0/ours").asInt()).isEqualTo(2);
        assertThat(run("status --all").out())
                .contains("about $8.78 this month of $900.00", "min is 1", "cr-01", "allocated h-");
    }

    @Test
    void planShowsWhatAConfigNotYetDeployedWouldDoAndChangesNothing() throws IOException {
        stack.deployments.deploy(config(""));
        List<StateStore.Item> stored = stack.store.list("");
        Path next = Files.writeString(folder.resolve("next.yaml"), config("min: 2"));

        assertThat(run("plan").out()).contains("ios: planned, target 0");
        assertThat(run("plan --config " + next).out())
                .contains("target 2", "buying 1 host", "$42.14, buys up to 2 hosts in all");
        assertThat(stack.store.list("")).isEqualTo(stored);
    }

    @Test
    void planSaysWhenADeployWouldBeRefused() throws IOException {
        stack.deployments.deploy(config("min: 1"));
        cloud.clock.run(ofMinutes(5));

        assertThat(run("plan --config " + Files.writeString(folder.resolve("next.yaml"), "pools: {}"))
                        .err())
                .contains("Retire first");
    }

    @Test
    void doctorFindsNothingWrongWithTheShippedConfig() throws IOException {
        stack.deployments.deploy(Files.readString(Path.of("config/pools.yaml")));

        assertThat(run("doctor --json").json().get("findings")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "launchTemplate: missing|1|launch template missing",
                "launchTemplate: intel|1|is x86_64_mac",
                "instanceTypes: [mac-m4.metal], subnets: [subnet-0a]|1|add a subnet in one of",
                "instanceTypes: [mac-m4.metal, mac2.metal], subnets: [subnet-0a]|0|mac-m4.metal is not offered",
                "launchTemplate: own-role|1|in InstanceRoleArns",
                "launchTemplate: own-role|1|lacks ssm:UpdateInstanceInformation",
                "launchTemplate: no-role|0|has no instance profile",
                "subnets: [subnet-0d]|1|subnet-0d has no route",
                "demand: {queue: {queued: {namespace: CI, metric: Queued}}}|1|CI Queued {} has no recent data",
                "demand: {alarms: [{name: gone, remove: 1, every: 5m}]}|1|The alarm gone does not exist",
                "kind: fleet, instanceTypes: [m7i.large]|0|cr-01 cannot be used: it is for Windows",
                "kind: fleet, instanceTypes: [m7i.large], reservations: {ids: [cr-09]}|0|cr-09 is not an active"
            })
    void doctorNamesWhatWouldFailWithItsFix(String settings, int code, String finding) {
        LaunchResources resources = cloud.resources;
        String apple = resources.addImage("arm64_mac", SimImage.Defect.NONE);
        String intel = resources.addImage("x86_64_mac", SimImage.Defect.NONE);
        resources.addTemplate("intel", data -> data.imageId(intel));
        resources.addTemplate("no-role", data -> data.imageId(apple));
        resources.addTemplate(
                "own-role", data -> data.imageId(apple).iamInstanceProfile(profile -> profile.name("own")));
        resources.profiles.put("own", "arn:aws:iam::123456789012:role/own");
        resources.notOffered.add(List.of("mac-m4.metal", ZONE));
        resources.subnets.put("subnet-0d", ZONE);
        resources.isolatedSubnets.add("subnet-0d");
        cloud.reservations.add(new SimReservation("cr-01", "m7i.large", ZONE, 1));
        cloud.reservations.get(0).platform = "Windows";
        stack.deployments.deploy(config(settings));

        Outcome doctor = run("doctor");

        assertThat(doctor.out()).contains(finding);
        assertThat(doctor.code()).isEqualTo(code);
    }

    @Test
    void endpointsStandInForARouteOut() {
        cloud.resources.isolatedSubnets.addAll(SimulatedStack.SUBNETS);
        cloud.resources.vpcEndpoints.addAll(
                List.of("com.amazonaws.us-east-1.ssm", "com.amazonaws.us-east-1.ssmmessages"));
        stack.deployments.deploy(config(""));

        assertThat(run("doctor").out().lines())
                .singleElement()
                .asString()
                .matches("ios: nothing wrong found in \\d+ checks");
        assertThat(run("doctor --all").out()).contains("passed: launch, types");
    }

    @Test
    void doctorSeesAGroupedHostAQuotaRefusalAndAStoppedSchedule() {
        SimHost host = cloud.hosts.allocate("mac2-m2.metal", ZONE, Map.of(Tags.POOL, "macfleet/ios"));
        host.join(new HostGroup("group", false));
        cloud.capacity.hostQuota = 1;
        stack.deployments.deploy(config("min: 1"));
        cloud.clock.run(ofMinutes(5));
        stack.eventBridge.everyNthTick = 600;
        cloud.clock.run(ofHours(1));

        assertThat(run("doctor").out())
                .contains(host.id + " is in a host resource group", "HostLimitExceeded", "No pass has finished since");
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "plan", "doctor"})
    void aCommandMakesNoMoreCallsForTenPoolsThanForOne(String command) {
        List<Map<String, Long>> calls = new ArrayList<>();
        for (int pools : List.of(1, 10)) {
            stack.deployments.deploy(config("")
                    + IntStream.range(0, pools)
                            .mapToObj(pool -> "  p" + pool + ": {demand: {queue: {queued: {namespace: CI, metric: Q"
                                    + pool + "}}}}\n")
                            .collect(joining()));
            // The commands share this process, so let its cache of instance types expire.
            cloud.clock.run(ofHours(2));
            stack.transport.calls.clear();
            assertThat(run(command).out()).contains("p" + (pools - 1));
            calls.add(Map.copyOf(stack.transport.calls));
        }

        assertThat(calls.get(1)).isNotEmpty().isEqualTo(calls.get(0));
    }

    @Test
    void statusListsTheMachinesThatReplaceAndHoldTakeAndEachNoticeOnce() {
        stack.deployments.deploy(config("min: 2, savingsPlan: {hosts: 2, discount: 0.44, until: 2026-03-20}")
                + "  linux: {kind: fleet, instanceTypes: [m7i.large], min: 2}\n");
        cloud.clock.run(ofHours(1));

        assertThat(cloud.instances.alive())
                .hasSize(4)
                .allSatisfy(machine -> assertThat(run("status").out()).containsPattern(machine.id + " .* ready "));
        assertThat(run("status --json").json().at("/pools/0/decisions").findValuesAsText("text"))
                .doesNotHaveDuplicates()
                .anyMatch(text -> text.contains("ends on 2026-03-20"));
    }

    @Test
    void aMistakeNamesItsOptionAndADryRunSaysThatThePoolIsPaused() {
        stack.deployments.deploy(config("min: 1"));
        cloud.clock.run(ofHours(1));
        String machine = cloud.hosts.held().get(0).instance().id;

        assertThat(run("scale ios -1").err()).startsWith("SIZE must be");
        assertThat(run("hold " + machine + " --for 2h --until 2026-03-03T09:00Z")
                        .err())
                .contains("one of --until and --for");
        run("pause ios");
        assertThat(run("replace " + machine + " --dry-run").out())
                .contains("nothing was changed", "The pool is paused");
        assertThat(run("hold " + machine).out()).contains("no effect until `macfleet resume ios`");
    }
}

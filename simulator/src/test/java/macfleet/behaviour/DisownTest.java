package macfleet.behaviour;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import macfleet.BadInput;
import macfleet.model.Tags;
import macfleet.sim.cloud.HostGroup;
import macfleet.sim.sdk.FaultInjector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DisownTest extends StackTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everythingGoesOnRunningUntaggedAndTheStackCanBeDeleted(boolean throughGroup) {
        parameters.put("AllowHostResourceGroups", "true");
        cloud.resources.hostGroups.put(GROUP, new HostGroup(GROUP, false));
        deploy(mac("min: 3, max: 3" + (throughGroup ? ", hostResourceGroup: " + GROUP : "")));
        hours(1);
        submit(2, ofHours(50));

        execute("{'pool': 'ios', 'disown': true}");
        minutes(30);
        stack.deployments.delete();
        hours(30);

        assertThat(ready()).hasSize(3);
        assertThat(hosts()).hasSize(3);
        assertThat(Stream.concat(hosts().stream(), machines().stream()))
                .allSatisfy(each -> assertThat(each.tags().keySet()).noneMatch(key -> key.startsWith("macfleet:")));
    }

    @Test
    void aPurchaseUnderWayIsHandedBackTooAndHoldsUpTheDeletion() {
        deploy(fleet("max: 3"));
        injectFault("ec2:CreateFleet", FaultInjector.Fault.CRASH_AFTER, 1);
        execute("{'pool': 'linux', 'atLeast': 3}");

        execute("{'pool': 'linux', 'disown': true}");
        assertThatThrownBy(stack.deployments::delete).isInstanceOf(BadInput.class);
        minutes(30);

        assertThat(machines()).hasSize(3).allMatch(machine -> machine.owner().isEmpty());
        stack.deployments.delete();
    }

    @Test
    void whatWasDisownedCanBeHandedToAPoolAgain() {
        deploy(mac("min: 1, max: 1"));
        hours(1);
        execute("{'pool': 'ios', 'disown': true}");
        hours(1);

        hosts().get(0).tag(Tags.POOL, "macfleet/ios");
        execute("{'pool': 'ios', 'clear': true}");
        minutes(10);

        assertThat(launched).singleElement().matches(mac -> mac.owner().equals("macfleet/ios"));
    }

    @Test
    void aPauseDoesNotUndoItAndASavingsPlanIsNotReportedAsLost() {
        deploy(mac("max: 2, savingsPlan: {hosts: 2, discount: 0.4}"));
        hours(1);
        execute("{'pool': 'ios', 'disown': true}");
        hours(1);

        execute("{'pool': 'ios', 'pause': true}");
        execute("{'pool': 'ios', 'clear': true}");
        hours(9);

        assertThat(allocated).hasSize(2);
        assertThat(stack.telemetry.alerts).isEmpty();
    }
}

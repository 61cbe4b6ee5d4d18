package macfleet.behaviour;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import macfleet.Json;
import macfleet.model.Tags;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.sdk.FaultInjector;
import macfleet.sim.stepfunctions.Execution;
import macfleet.state.Action;
import macfleet.state.Backoff;
import macfleet.state.Drain;
import org.junit.jupiter.api.Test;

class UpgradeTest extends StackTest {
    /**
     * The sample is what version 0.1.0 had stored at this point of the same story. The simulator numbers its resources in
     * order, so the sample's ids are this account's.
     */
    @Test
    void anUpgradeThatLandsDuringAPurchaseAndADrainBuysOnceAndWaitsForTheJob() throws IOException {
        deploy(mac("min: 1, max: 3"));
        hours(2);
        SimInstance busy = machines().get(0);
        submit(1, ofHours(3));
        execute("{'pool': 'ios', 'desired': 0}");
        minutes(2);
        injectFault("ec2:AllocateHosts", FaultInjector.Fault.CRASH_AFTER, 1);
        Execution buying = stack.start("{\"pool\": \"ios\", \"desired\": 1}");
        cloud.clock.runUntil(() -> allocated.size() == 2, ofMinutes(1));

        JsonNode released = Json.MAPPER.readTree(getClass().getResource("/format-1-mid-pass.json"));
        assertThat(released.toString())
                .contains(busy.id, buying.name(), allocated.get(1).tags().get(Tags.PURCHASE));
        released.forEachEntry((key, body) ->
                stack.store.put(key, stack.store.get(key).orElseThrow().version(), body.toString()));
        minutes(1);
        deploy(mac("min: 1, max: 3"));

        assertThat(buying.status()).isEqualTo(Execution.RunStatus.SUCCEEDED);
        hours(2);
        assertThat(busy.jobs()).isEqualTo(1);
        hours(1);
        assertThat(busy.alive()).isFalse();
        assertThat(allocated).hasSize(2);
        assertThat(ready()).singleElement().extracting(mac -> mac.host).isEqualTo(allocated.get(1));
    }

    @Test
    void whatTheReleasedVersionToldOnlyByItsReasonCodeIsStillKnown() {
        String why = "\"why\": {\"reason\": \"%s\", \"text\": \"\"}";
        String terminate = "{\"action\": \"Terminate\", \"machineId\": \"i-1\", " + why + "}";

        assertThat(Json.read(terminate.formatted("drained"), Action.Terminate.class)
                        .afterDrain())
                .isTrue();
        assertThat(Json.read(terminate.formatted("dead"), Action.Terminate.class)
                        .afterDrain())
                .isFalse();
        assertThat(Json.read("{" + why.formatted("rollout") + "}", Drain.class).cause())
                .isEqualTo(Drain.Cause.ROLLOUT);
        assertThat(Json.read("{" + why.formatted("budget") + "}", Drain.class).cause())
                .isEqualTo(Drain.Cause.UNNEEDED);
        assertThat(Json.read("{" + why.formatted("quota") + "}", Backoff.class).kind())
                .isEqualTo(Backoff.Kind.QUOTA);
    }

    /** One action that it does not know stops all of that version's passes, and fails the rollback itself. */
    @Test
    void theReleasedVersionCanReadAPlanThatChecksOnADrain() {
        deploy(fleet("min: 1, max: 1"));
        minutes(20);
        submit(1, ofHours(1));
        execute("{'pool': 'linux', 'desired': 0}");

        assertThat(cloud.clock.runUntil(
                        () -> stack.store
                                .get("live/state/linux")
                                .orElseThrow()
                                .body()
                                .contains("CheckDrain"),
                        ofMinutes(10)))
                .isTrue();

        JsonNode state =
                Json.read(stack.store.get("live/state/linux").orElseThrow().body(), JsonNode.class);
        assertThat(state.required("work").required("actions")).isEmpty();
        assertThat(stack.operator()
                        .table()
                        .state("linux")
                        .orElseThrow()
                        .value()
                        .lock()
                        .actions())
                .singleElement()
                .isInstanceOf(Action.CheckDrain.class);
    }
}

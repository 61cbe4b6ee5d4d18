package macfleet.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import macfleet.sim.sdk.FaultInjector;
import org.junit.jupiter.api.Test;

/**
 * The state machine on moto's engine. {@link EngineComparison} checks that each execution takes the same path in the
 * simulator.
 */
class StateMachineIT {
    @Test
    void aMacPoolGrowsAndRetires() throws Exception {
        EngineComparison ios = new EngineComparison("ios");

        assertThat(ios.execute(Map.of("desired", 2)).path()).containsSubsequence("Allocate hosts", "Launch Macs");
        assertThat(ios.moto.hosts()).as("an unproven pool's hosts").hasSize(1);

        assertThat(ios.reconcile().path()).as("the probe").contains("Drain");
        ios.reconcile();
        assertThat(ios.moto.machines())
                .hasSize(2)
                .extracting(mac -> mac.placement().hostId())
                .containsExactlyInAnyOrderElementsOf(ios.moto.hosts());
        assertThat(ios.reconcile().path()).contains("Nothing to do");

        ios.age(Duration.ofHours(25));
        assertThat(ios.execute(Map.of("retire", true)).path()).containsSubsequence("Drain", "Terminate");
        assertThat(ios.moto.machines()).isEmpty();

        assertThat(ios.reconcile().path()).contains("Release hosts");
        assertThat(ios.moto.hosts()).isEmpty();
    }

    @Test
    void aFleetPoolGrowsAndShrinks() throws Exception {
        EngineComparison linux = new EngineComparison("linux");

        assertThat(linux.execute(Map.of("desired", 3)).path()).contains("Launch fleet");
        assertThat(linux.moto.machines()).hasSize(3);

        linux.age(Duration.ofHours(1));
        assertThat(linux.execute(Map.of("desired", 1)).path()).containsSubsequence("Drain", "Terminate");
        assertThat(linux.moto.machines()).hasSize(1);
    }

    @Test
    void aFailingStepIsRetriedAndCaughtAndThePoolIsUnlocked() throws Exception {
        EngineComparison broken = new EngineComparison("broken");
        broken.simulated.transport.faults = new FaultInjector() {
            @Override
            public Fault onCall(String action) {
                return action.endsWith("AllocateHosts") ? Fault.SERVER_ERROR : Fault.NONE;
            }
        };

        MotoExecution failed = broken.execute(Map.of("desired", 1));

        assertThat(failed.path()).containsSubsequence("Allocate hosts", "Launch Macs", "Unlock", "Report");
        assertThat(failed.taskErrors())
                .filteredOn("macfleet.workflow.steps.RetryStep"::equals)
                .hasSize(7);
        assertThat(failed.end().error()).isEqualTo("macfleet.workflow.PoolFailed");
        assertThat(failed.end().cause()).contains("broken: InternalError");
        assertThat(broken.moto.hosts()).isEmpty();
        assertThat(broken.execute(Map.of("pause", true)).end().output())
                .contains("paused")
                .doesNotContain("locked");
    }

    @Test
    void badInputFailsWithoutARetry() throws Exception {
        MotoExecution refused = new EngineComparison("ios").execute(Map.of("desird", 1));

        assertThat(refused.taskErrors()).containsExactly("macfleet.BadInput");
        assertThat(refused.end().cause()).contains("desird");
    }
}

package macfleet.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import macfleet.sim.cloud.SimImage;
import macfleet.sim.sdk.FaultInjector;
import macfleet.state.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.ec2.model.BlockDeviceMapping;
import software.amazon.awssdk.services.ec2.model.EbsBlockDevice;
import software.amazon.awssdk.services.ec2.model.RunInstancesRequest;

class VolumesTest extends StackTest {
    private static String pool(boolean mac) {
        String settings = "min: 1, max: 1, launchTemplate: runner";
        return mac ? mac(settings) : fleet(settings);
    }

    private void image(boolean mac, String... retainedDevices) {
        cloud.resources.images.put(
                "ami-1",
                new SimImage(
                        "ami-1",
                        mac ? "arm64_mac" : "x86_64",
                        SimImage.Defect.NONE,
                        false,
                        null,
                        List.of(retainedDevices)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noVolumeOutlivesItsMachineUnlessTheTemplateAsks(boolean mac) {
        image(mac, mac ? "/dev/sda1" : "/dev/xvda", "/dev/sdb", "/dev/sdc", "/dev/sdd");
        cloud.resources.addTemplate(
                "runner",
                data -> data.imageId("ami-1")
                        .blockDeviceMappings(
                                mapping -> mapping.deviceName("/dev/sdb").ebs(ebs -> ebs.volumeSize(500)),
                                mapping -> mapping.deviceName("/dev/sdc").ebs(ebs -> ebs.deleteOnTermination(false)),
                                mapping -> mapping.deviceName("/dev/sdd").noDevice("")));
        deploy(pool(mac));
        minutes(20);

        assertThat(ready())
                .singleElement()
                .extracting(machine -> machine.retainedDevices)
                .isEqualTo(List.of("/dev/sdc"));
    }

    @Test
    void aMacKeepsTheRestOfTheTemplatesMapping() {
        image(true, "/dev/sda1");
        cloud.resources.addTemplate(
                "runner",
                data -> data.imageId("ami-1")
                        .blockDeviceMappings(mapping -> mapping.deviceName("/dev/sda1")
                                .ebs(ebs ->
                                        ebs.volumeSize(500).volumeType("gp3").encrypted(true))));
        deploy(pool(true));
        minutes(5);

        assertThat(requests(RunInstancesRequest.class).get(0).blockDeviceMappings())
                .extracting(BlockDeviceMapping::ebs)
                .containsExactly(EbsBlockDevice.builder()
                        .volumeSize(500)
                        .volumeType("gp3")
                        .encrypted(true)
                        .deleteOnTermination(true)
                        .build());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPurchaseIsRepeatedUnchangedThoughTheImageHasChanged(boolean mac) {
        String action = mac ? "ec2:RunInstances" : "ec2:CreateFleet";
        image(mac, "/dev/sdb");
        cloud.resources.addTemplate("runner", data -> data.imageId("ami-1"));
        Instant answersFrom = MONDAY.plus(Duration.ofMinutes(6));
        transport.faults = new FaultInjector() {
            @Override
            public Fault onCall(String called) {
                return called.equals(action) && cloud.now().isBefore(answersFrom) ? Fault.LOST_REPLY : Fault.NONE;
            }

            @Override
            public Duration lag() {
                return Duration.ofMinutes(5);
            }
        };
        deploy(pool(mac));
        cloud.clock.runUntil(() -> !launched.isEmpty(), Duration.ofMinutes(5));
        long calls = transport.calls(action);
        image(mac, "/dev/sdb", "/dev/sdc");
        minutes(30);

        assertThat(transport.calls(action)).isGreaterThan(calls);
        assertThat(launched).hasSize(1);
        assertThat(alerts(Reason.REFUSED)).isEmpty();
    }
}

package macfleet.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import macfleet.aws.EbsKeys;
import macfleet.model.Tags;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimImage;
import macfleet.sim.sdk.FaultInjector;
import macfleet.state.Reason;
import macfleet.store.Deployment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.ec2.model.EbsBlockDevice;
import software.amazon.awssdk.services.ec2.model.VolumeType;

class ImageAndVolumeTest extends StackTest {
    private static final String KEY = SimAccount.arn("kms", "key/images");

    private static String pool(boolean mac, String settings) {
        return mac ? mac("min: 1, max: 1, " + settings) : fleet("min: 1, max: 1, " + settings);
    }

    private void image(String id, boolean mac, SimImage.Defect defect) {
        cloud.resources.images.put(
                id, new SimImage(id, mac ? "arm64_mac" : "x86_64", defect, false, null, List.of(), "/dev/sda1", 100));
    }

    /** The root volume of the stack's templates. */
    private static EbsBlockDevice.Builder ofStack() {
        return EbsBlockDevice.builder()
                .volumeType(VolumeType.GP3)
                .encrypted(true)
                .kmsKeyId("alias/aws/ebs")
                .deleteOnTermination(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theTemplatesRootVolumeIsChangedUnderTheImagesOwnDeviceName(boolean mac) {
        image("ami-1", mac, SimImage.Defect.NONE);
        deploy(pool(mac, "image: ami-1, volume: {size: 400, iops: 10000, throughput: 400}"));
        minutes(20);

        assertThat(ready()).singleElement().satisfies(machine -> {
            assertThat(machine.imageId).isEqualTo("ami-1");
            assertThat(machine.volumes)
                    .isEqualTo(Map.of(
                            "/dev/sda1",
                            ofStack()
                                    .volumeSize(400)
                                    .iops(10_000)
                                    .throughput(400)
                                    .build()));
        });
    }

    @Test
    void aVolumeGrowsToHoldItsImage() {
        image("ami-1", false, SimImage.Defect.NONE);
        cloud.resources.addTemplate(
                "runner",
                data -> data.blockDeviceMappings(mapping -> mapping.deviceName("/dev/xvda")
                        .ebs(ebs -> ebs.volumeSize(50).volumeType(VolumeType.GP2))));
        deploy(pool(false, "launchTemplate: runner, image: ami-1"));
        minutes(20);

        assertThat(ready().get(0).volumes)
                .isEqualTo(Map.of(
                        "/dev/sda1",
                        EbsBlockDevice.builder()
                                .volumeType(VolumeType.GP2)
                                .volumeSize(100)
                                .build()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTemplateOfThePoolsOwnNeedsNoImageAndKeepsItsOtherVolumes(boolean mac) {
        image("ami-1", mac, SimImage.Defect.NONE);
        cloud.resources.addTemplate(
                "runner",
                data -> data.blockDeviceMappings(
                        mapping -> mapping.deviceName("/dev/sdb").ebs(ebs -> ebs.volumeSize(500))));
        deploy(pool(mac, "launchTemplate: runner, image: ami-1, volume: {iops: 6000}"));
        minutes(20);

        assertThat(ready().get(0).volumes)
                .isEqualTo(Map.of(
                        "/dev/sda1",
                                EbsBlockDevice.builder()
                                        .volumeType(VolumeType.GP3)
                                        .iops(6000)
                                        .build(),
                        "/dev/sdb",
                                EbsBlockDevice.builder()
                                        .volumeSize(500)
                                        .deleteOnTermination(true)
                                        .build()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image: ami-gone                                             | ami-gone
            image: ami-intel                                            | image ami-intel of pool ios is x86_64
            image: ami-1, volume: {size: 99}                            | the snapshot of image ami-1 has 100
            image: ami-1, volume: {throughput: 1000}                    | needs 4000 IOPS, not 3000
            image: ami-1, volume: {iops: 6000}, launchTemplate: gp2     | root volume is gp2
            image: ami-1, launchTemplate: snapshot                      | makes its root volume from snap-2
            """)
    void whatEc2WouldRefuseIsReportedBeforeAHostIsBought(String settings, String message) {
        image("ami-1", true, SimImage.Defect.NONE);
        image("ami-intel", false, SimImage.Defect.NONE);
        cloud.resources.addTemplate(
                "gp2",
                data -> data.blockDeviceMappings(
                        mapping -> mapping.deviceName("/dev/sda1").ebs(ebs -> ebs.volumeType(VolumeType.GP2))));
        cloud.resources.addTemplate(
                "snapshot",
                data -> data.blockDeviceMappings(
                        mapping -> mapping.deviceName("/dev/sda1").ebs(ebs -> ebs.snapshotId("snap-2"))));
        deploy(pool(true, settings));
        minutes(10);

        assertThat(allocated).isEmpty();
        assertThat(alerts(Reason.BAD_SETUP)).singleElement().asString().contains(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"image: ami-1", "volume: {size: 300}"})
    void aChangeRollsOutAndSoDoesGoingBack(String change) {
        image("ami-1", false, SimImage.Defect.NONE);
        deploy(fleet("min: 3, max: 3"));
        minutes(20);
        String plain = ready().get(0).tags().get(Tags.TEMPLATE);
        deploy(fleet("min: 3, max: 3, " + change));
        hours(2);

        assertThat(plain).matches("lt-\\w+:1");
        assertThat(ready()).containsExactlyInAnyOrderElementsOf(launched.subList(3, 6));

        deploy(fleet("min: 3, max: 3"));
        hours(2);

        assertThat(launched).hasSize(9);
        assertThat(ready())
                .hasSize(3)
                .allMatch(machine -> machine.tags().get(Tags.TEMPLATE).equals(plain));
    }

    @Test
    void aBrokenImageCostsOneMac() {
        image("ami-1", true, SimImage.Defect.NEVER_BOOTS);
        deploy(mac("min: 5, max: 10"));
        hours(2);
        deploy(mac("min: 5, max: 10, image: ami-1"));
        hours(24);

        assertThat(ready()).hasSize(4);
        assertThat(allocated).hasSize(5);
        assertThat(alerts(Reason.ROLLOUT)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPurchaseIsRepeatedUnchangedThoughTheConfigHasChanged(boolean mac) {
        String action = mac ? "ec2:RunInstances" : "ec2:CreateFleet";
        image("ami-1", mac, SimImage.Defect.NONE);
        image("ami-2", mac, SimImage.Defect.NONE);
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
        deploy(pool(mac, "image: ami-1, volume: {size: 300}"));
        cloud.clock.runUntil(() -> !launched.isEmpty(), Duration.ofMinutes(5));
        long calls = transport.calls(action);
        deploy(pool(mac, "image: ami-2, volume: {size: 400}"));
        minutes(10);

        assertThat(transport.calls(action)).isGreaterThan(calls);
        assertThat(launched)
                .filteredOn(machine -> machine.imageId.equals("ami-1"))
                .hasSize(1);
        assertThat(alerts(Reason.REFUSED)).isEmpty();
    }

    @Test
    void theKeysAreThoseOfThePoolsImage() {
        cloud.resources.images.put("ami-1", new SimImage("ami-1", "x86_64", SimImage.Defect.NONE, false, KEY));
        parameters.put("KmsKeyArns", KEY);
        deploy(pool(false, "image: ami-1"));
        minutes(20);
        Deployment deployed = stack.operator().table().live().deployment();

        assertThat(ready()).hasSize(1);
        assertThat(new EbsKeys(stack.operator().ec2(), deployed.pools().get(0), deployed.stack()).sources())
                .containsOnlyKeys(KEY);
    }
}

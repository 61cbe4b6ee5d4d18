package macfleet.aws;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import macfleet.Lists;
import software.amazon.awssdk.services.ec2.model.BlockDeviceMapping;
import software.amazon.awssdk.services.ec2.model.EbsBlockDevice;
import software.amazon.awssdk.services.ec2.model.FleetBlockDeviceMappingRequest;
import software.amazon.awssdk.services.ec2.model.Image;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateBlockDeviceMapping;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateEbsBlockDevice;
import software.amazon.awssdk.services.ec2.model.ResponseLaunchTemplateData;

/** Has a machine's volumes deleted with it, unless its launch template says {@code DeleteOnTermination: false}. */
final class Volumes {
    private Volumes() {}

    /** The devices for which the template sets no {@code DeleteOnTermination}, and the image does not set it to true. */
    static List<String> devicesToDelete(ResponseLaunchTemplateData template, Image image) {
        Map<String, Boolean> settled = new TreeMap<>();
        for (BlockDeviceMapping mapping : image.blockDeviceMappings()) {
            if (mapping.ebs() != null) {
                settled.put(
                        mapping.deviceName(), Boolean.TRUE.equals(mapping.ebs().deleteOnTermination()));
            }
        }
        for (LaunchTemplateBlockDeviceMapping mapping : template.blockDeviceMappings()) {
            if (omits(mapping) || (mapping.ebs() != null && mapping.ebs().deleteOnTermination() != null)) {
                settled.put(mapping.deviceName(), true);
            } else if (mapping.ebs() != null) {
                settled.putIfAbsent(mapping.deviceName(), false);
            }
        }
        return Lists.map(Lists.filter(settled.entrySet(), device -> !device.getValue()), Map.Entry::getKey);
    }

    /** Whether the mapping leaves its device with no EBS volume. */
    static boolean omits(LaunchTemplateBlockDeviceMapping mapping) {
        return mapping.noDevice() != null || mapping.virtualName() != null;
    }

    /** A fleet's override keeps whatever of the template's mapping it does not set. */
    static List<FleetBlockDeviceMappingRequest> forFleet(
            List<LaunchTemplateBlockDeviceMapping> changed, List<String> devicesToDelete) {
        return Lists.map(forLaunch(changed, devicesToDelete), Volumes::forFleet);
    }

    private static FleetBlockDeviceMappingRequest forFleet(BlockDeviceMapping declared) {
        FleetBlockDeviceMappingRequest.Builder mapping = FleetBlockDeviceMappingRequest.builder()
                .deviceName(declared.deviceName())
                .noDevice(declared.noDevice());
        EbsBlockDevice ebs = declared.ebs();
        if (ebs != null) {
            mapping.ebs(copy -> copy.deleteOnTermination(ebs.deleteOnTermination())
                    .encrypted(ebs.encrypted())
                    .kmsKeyId(ebs.kmsKeyId())
                    .volumeSize(ebs.volumeSize())
                    .volumeType(ebs.volumeTypeAsString())
                    .iops(ebs.iops())
                    .throughput(ebs.throughput()));
        }
        return mapping.build();
    }

    /** {@code RunInstances} is not documented to merge mappings, so all of the template's are repeated. */
    static List<BlockDeviceMapping> forLaunch(
            List<LaunchTemplateBlockDeviceMapping> ofTemplate, List<String> devicesToDelete) {
        Map<String, BlockDeviceMapping> mappings = new LinkedHashMap<>();
        ofTemplate.forEach(declared -> mappings.put(declared.deviceName(), copy(declared)));
        for (String device : devicesToDelete) {
            BlockDeviceMapping declared = mappings.get(device);
            EbsBlockDevice.Builder ebs =
                    declared == null || declared.ebs() == null ? EbsBlockDevice.builder() : declared.ebs().toBuilder();
            mappings.put(
                    device,
                    BlockDeviceMapping.builder()
                            .deviceName(device)
                            .ebs(ebs.deleteOnTermination(true).build())
                            .build());
        }
        return List.copyOf(mappings.values());
    }

    private static BlockDeviceMapping copy(LaunchTemplateBlockDeviceMapping declared) {
        BlockDeviceMapping.Builder mapping = BlockDeviceMapping.builder()
                .deviceName(declared.deviceName())
                .noDevice(declared.noDevice())
                .virtualName(declared.virtualName());
        LaunchTemplateEbsBlockDevice ebs = declared.ebs();
        if (ebs != null) {
            mapping.ebs(copy -> copy.deleteOnTermination(ebs.deleteOnTermination())
                    .encrypted(ebs.encrypted())
                    .kmsKeyId(ebs.kmsKeyId())
                    .snapshotId(ebs.snapshotId())
                    .volumeSize(ebs.volumeSize())
                    .volumeType(ebs.volumeTypeAsString())
                    .iops(ebs.iops())
                    .throughput(ebs.throughput())
                    .volumeInitializationRate(ebs.volumeInitializationRate())
                    .ebsCardIndex(ebs.ebsCardIndex()));
        }
        return mapping.build();
    }
}

package macfleet.connector.vms;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import macfleet.Formats;
import macfleet.config.VmSettings;

/** What a person must be told about a pool's VM images. */
public final class ImageProblems {
    private ImageProblems() {}

    /** By a key that lasts as long as the cause. */
    public static Map<String, String> of(VmSettings vms, List<PoolSlot> slots, ImageUse use, Instant now) {
        Map<String, String> problems = new TreeMap<>();
        Set<String> missing = ImageDemand.missing(vms, slots);
        for (VmSettings.Image image : vms.images()) {
            slots.stream()
                    .filter(slot -> slot.images().failed().contains(image.reference()))
                    .findFirst()
                    .ifPresent(slot -> problems.put(
                            image.reference(),
                            image.reference() + " could not be pulled or started on " + slot.machineId() + ": "
                                    + Formats.quoted(slot.images().error()) + ". "
                                    + (missing.contains(image.label())
                                            ? "Jobs for " + image.label() + " wait, and nothing is bought for them"
                                            : slot.images()
                                                    .image(image.label())
                                                    .map(old ->
                                                            image.label() + " stays on " + old.reference() + " there")
                                                    .orElse("Other Macs run the jobs for " + image.label()))
                                    + ". It is tried again every half hour."));
        }
        if (!use.ambiguous(now).isEmpty()) {
            problems.put(
                    "ambiguous",
                    "Some jobs name no image, and the CI system could give one of them a VM of "
                            + String.join(" or ", use.ambiguous(now))
                            + ". So those VMs are started only once a job asks for one, which takes a minute. Have every job name its image.");
        }
        return problems;
    }
}

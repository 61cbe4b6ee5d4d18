package macfleet.connector.vms;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import macfleet.config.VmSettings;
import org.apache.commons.lang3.StringUtils;

/**
 * The images that a slot can start. A label moves to a new image once that has been pulled and tried, and stays on the old one if it fails.
 *
 * @param usable by label, a reference that has passed its trial
 * @param failed the references in the config whose pull or trial has failed, until one succeeds
 * @param error the latest such failure
 * @param settled whether every image has once been ready or has failed. A new Mac takes no work before that
 */
public record SlotImages(Map<String, String> usable, List<String> failed, String error, boolean settled) {
    public static final SlotImages NONE = new SlotImages(Map.of(), List.of(), "", false);

    /** An Xcode image, and some space for what running VMs write. */
    private static final long ROOM_FOR_AN_IMAGE_MIB = 200 * 1024;

    public SlotImages updated(VmSettings vms, SlotRequest request) {
        Map<String, String> nowUsable = new TreeMap<>();
        List<String> nowFailed = new ArrayList<>();
        boolean allSettled = true;
        for (VmSettings.Image image : vms.images()) {
            String old = usable.get(image.label());
            if (request.has(image, SlotRequest.ImageState.READY)) {
                nowUsable.put(image.label(), image.reference());
                continue;
            }
            if (old != null && request.images().get(old) == SlotRequest.ImageState.READY) {
                nowUsable.put(image.label(), old);
            }
            if (request.has(image, SlotRequest.ImageState.FAILED) || failed.contains(image.reference())) {
                nowFailed.add(image.reference());
            } else {
                allSettled = false;
            }
        }
        return new SlotImages(
                nowUsable,
                nowFailed,
                nowFailed.isEmpty() ? "" : StringUtils.defaultIfEmpty(request.imageError(), error),
                settled || allSettled);
    }

    public Optional<VmSettings.Image> image(String label) {
        return Optional.ofNullable(usable.get(label)).map(reference -> new VmSettings.Image(label, reference));
    }

    /** An image that is pulled and not yet tried. The two slots begin at opposite ends of the list. */
    public static Optional<VmSettings.Image> toTry(VmSettings vms, SlotRequest request) {
        return vms.images().stream()
                .filter(image -> request.has(image, SlotRequest.ImageState.PULLED))
                .reduce((first, next) -> request.slot() == 0 ? first : next);
    }

    /** One image at a time, and only while the disk has room for it. One that has failed before comes last. */
    public Optional<String> toPull(VmSettings vms, SlotRequest request, long freeDiskMib) {
        Set<String> kept = toKeep(vms);
        long onDisk = request.images().entrySet().stream()
                .filter(image -> kept.contains(image.getKey()) && image.getValue() != SlotRequest.ImageState.FAILED)
                .count();
        // An image that has failed its trial is still on the disk.
        boolean roomForNew = onDisk + failed.size() <= vms.images().size() || freeDiskMib >= ROOM_FOR_AN_IMAGE_MIB;
        return request.images().containsValue(SlotRequest.ImageState.PULLING)
                        || onDisk > vms.images().size()
                ? Optional.empty()
                : vms.images().stream()
                        .map(VmSettings.Image::reference)
                        .filter(reference -> !request.images().containsKey(reference))
                        .filter(reference -> roomForNew || failed.contains(reference))
                        .min(comparing(failed::contains));
    }

    /** The pool's references, and the old ones that still serve. */
    public Set<String> toKeep(VmSettings vms) {
        Set<String> references = new TreeSet<>(usable.values());
        vms.images().forEach(image -> references.add(image.reference()));
        return references;
    }
}

package macfleet.config.parse;

import java.util.Optional;
import macfleet.config.CacheSettings;
import macfleet.config.VmSettings;
import macfleet.config.VolumeSettings;
import org.jspecify.annotations.Nullable;

/** Reads a pool's {@code volume} section, within the limits of a gp3 volume. */
final class VolumeSection {
    private static final int MAX_GIB = 65_536;
    private static final int MAX_IOPS = 80_000;
    private static final int MAX_THROUGHPUT = 2_000;

    /** What AWS advises for a Mac. */
    private static final int VM_IOPS = 10_000;

    private static final int FAST_THROUGHPUT = 400;

    private VolumeSection() {}

    /**
     * By default, a pool with VMs gets a volume with room for its images and its cache. A pool with VMs or a cache also
     * gets more IOPS or throughput than gp3's baseline, unless it sets either, or has its own launch template, whose
     * volume may not be gp3.
     */
    static @Nullable VolumeSettings read(YamlNode pool, Optional<VmSettings> vms, @Nullable CacheSettings cache) {
        YamlNode section = pool.get("volume");
        int cacheGiB = cache == null ? 0 : cache.volumeGiB();
        section.keys("size", "iops", "throughput");
        boolean fast = (vms.isPresent() || cache != null)
                && !pool.get("launchTemplate").present()
                && !section.get("iops").present()
                && !section.get("throughput").present();
        VolumeSettings volume = new VolumeSettings(
                section.get("size")
                        .gibibytes(MAX_GIB)
                        .or(() -> vms.map(VmSettings::volumeSize).map(size -> size + cacheGiB))
                        .orElse(null),
                section.get("iops")
                        .integer(VolumeSettings.BASELINE_IOPS, MAX_IOPS)
                        .orElse(fast && vms.isPresent() ? VM_IOPS : null),
                section.get("throughput")
                        .integer(VolumeSettings.BASELINE_THROUGHPUT, MAX_THROUGHPUT)
                        .orElse(fast ? FAST_THROUGHPUT : null));
        if (volume.size() != null && volume.size() <= cacheGiB) {
            section.get("size")
                    .reject("a volume of " + volume.size()
                            + " GiB is too small for the cache and a job's copy of it; give it " + cacheGiB
                            + " GiB more than the image needs, or lower the cache's size");
        }
        volume.conflict().ifPresent(section::reject);
        return volume.equals(VolumeSettings.NONE) ? null : volume;
    }
}

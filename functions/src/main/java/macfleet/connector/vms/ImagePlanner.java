package macfleet.connector.vms;

import static java.util.Comparator.comparingDouble;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import macfleet.config.ConnectorSettings;
import macfleet.config.VmSettings;
import macfleet.model.CiJob;

/**
 * Chooses each free slot's image. Queued jobs come first, oldest first, so that no image is starved. The other slots hold the VMs
 * that the next jobs are most likely to need.
 */
public final class ImagePlanner {
    /** An idle VM is stopped for another only if that is this many times as likely to be needed. */
    private static final double WORTH_A_SWITCH = 2;

    /** The first image is held ready before any job has asked for it, as if one had. */
    private static final double FIRST_IMAGE_SHARE = 0.02;

    /** More slots than this seldom come free between two passes. */
    private static final int MOST_STARTS = 200;

    private final Map<String, Double> shares = new LinkedHashMap<>();
    private final Map<String, Integer> spare;
    private final List<ImagePlan.Start> starts = new ArrayList<>();

    private ImagePlanner(VmSettings vms, Set<String> missing, ImageDemand demand, ImageUse use, Instant now) {
        spare = new TreeMap<>(demand.spare());
        spare.values().removeIf(count -> count == 0);
        // A VM that could be given another image's job is not held ready.
        Set<String> onDemand = missing.contains(vms.first().label()) ? use.shared() : use.ambiguous(now);

        for (String label : vms.labels()) {
            double share = use.shares().getOrDefault(label, 0.0)
                    + (label.equals(vms.first().label()) ? FIRST_IMAGE_SHARE : 0);
            if (share > 0 && !missing.contains(label) && !onDemand.contains(label)) {
                shares.put(label, share);
            }
        }
    }

    /** {@code unneeded} are the Macs that the pool would drain if they were empty. */
    public static ImagePlan plan(
            ConnectorSettings pool,
            List<CiJob> queued,
            List<PoolSlot> slots,
            ImageUse use,
            ImageHistory history,
            Set<String> unneeded,
            Instant now) {
        List<PoolSlot> staying = slots.stream()
                .filter(slot -> !unneeded.contains(slot.machineId()))
                .toList();
        // A Mac that is being emptied is still paid for, so it takes the jobs that the others have no room for.
        boolean roomElsewhere = queued.size()
                <= staying.stream().filter(slot -> slot.label() != null).count();
        ImageDemand demand = ImageDemand.of(pool, queued, roomElsewhere ? staying : slots, use, history, now);
        ImagePlanner planner = new ImagePlanner(ImageUse.vms(pool), history.missing(), demand, use, now);
        demand.unserved().stream().limit(MOST_STARTS).forEach(planner::serve);
        boolean everyImageReady = planner.spare.keySet().containsAll(planner.shares.keySet());
        planner.holdReady(Math.min(MOST_STARTS, slots.size() + 2));
        return new ImagePlan(
                now,
                planner.starts,
                use.shared(),
                roomElsewhere ? new TreeSet<>(unneeded) : Set.of(),
                everyImageReady,
                history.lastGood());
    }

    /** Any idle VM makes way for a queued job, since the first that asks is the quickest. */
    private void serve(String label) {
        starts.add(new ImagePlan.Start(label, List.copyOf(spare.keySet())));
        leastNeeded().ifPresent(this::stop);
    }

    private void holdReady(int count) {
        boolean switching = true;
        while (starts.size() < count && !shares.isEmpty()) {
            String label = Collections.max(
                    shares.keySet(), comparingDouble(each -> likelihood(each, spare.getOrDefault(each, 0) + 1)));
            double needed = likelihood(label, spare.getOrDefault(label, 0) + 1);
            Optional<String> replaced = leastNeeded()
                    .filter(each -> needed > WORTH_A_SWITCH * likelihood(each, spare.getOrDefault(each, 0)));
            switching &= replaced.isPresent();
            starts.add(new ImagePlan.Start(label, switching ? List.of(replaced.orElseThrow()) : List.of()));
            if (switching) {
                stop(replaced.orElseThrow());
            }
            spare.merge(label, 1, Integer::sum);
        }
    }

    private Optional<String> leastNeeded() {
        return spare.keySet().stream().min(comparingDouble(label -> likelihood(label, spare.getOrDefault(label, 0))));
    }

    private void stop(String label) {
        spare.computeIfPresent(label, (same, count) -> count == 1 ? null : count - 1);
    }

    /** How likely the {@code nth} idle VM of an image is to be needed, relative to others. Jobs come in batches, so it falls slowly. */
    private double likelihood(String label, int nth) {
        return shares.getOrDefault(label, 0.0) / ((double) nth * nth);
    }
}

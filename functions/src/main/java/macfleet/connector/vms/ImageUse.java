package macfleet.connector.vms;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import macfleet.config.ConnectorSettings;
import macfleet.config.VmSettings;
import macfleet.model.CiJob;

/**
 * Which images a pool's recent jobs have asked for.
 *
 * @param counted the jobs that were queued up to this time are in it
 * @param shares by label, of about the last 50 jobs
 * @param shared the labels whose runners must also be open to jobs that name no image, because of how their own jobs ask for them
 * @param lastUnnamed when a job last named no image
 */
public record ImageUse(Instant counted, Map<String, Double> shares, Set<String> shared, Instant lastUnnamed) {
    public static final ImageUse NONE = new ImageUse(Instant.EPOCH, Map.of(), Set.of(), Instant.EPOCH);

    private static final double JOB_WEIGHT = 0.02;

    /** An image is forgotten after about 300 jobs that did not ask for it. */
    private static final double LEAST_SHARE = 0.00005;

    private static final Duration UNNAMED_REMEMBERED = Duration.ofDays(7);

    /** {@code open} are the pool's queued and running jobs, oldest first. */
    public ImageUse updated(ConnectorSettings pool, List<CiJob> open) {
        Map<String, Double> nextShares = new TreeMap<>(shares);
        Set<String> nextShared = new TreeSet<>(shared);
        Instant latest = counted;
        Instant unnamed = lastUnnamed;
        for (CiJob job : open) {
            String label = label(pool, job);
            if (job.queuedAt().isAfter(counted) || !nextShares.containsKey(label)) {
                nextShares.replaceAll((other, share) -> share * (1 - JOB_WEIGHT));
                nextShares.merge(label, JOB_WEIGHT, Double::sum);
                latest = Collections.max(List.of(latest, job.queuedAt()));
            }
            if (pool.imagesNamedBy(job).isEmpty()) {
                unnamed = Collections.max(List.of(unnamed, job.queuedAt()));
            } else if (pool.sharesRunners(job)) {
                nextShared.add(label);
            }
        }
        List<String> labels = vms(pool).labels();
        nextShares.entrySet().removeIf(share -> share.getValue() < LEAST_SHARE || !labels.contains(share.getKey()));
        nextShared.retainAll(nextShares.keySet());
        nextShared.remove(labels.get(0));
        return new ImageUse(latest, nextShares, nextShared, unnamed);
    }

    /** The labels whose VMs could be given a job that is meant for the first image. */
    public Set<String> ambiguous(Instant now) {
        return now.isBefore(lastUnnamed.plus(UNNAMED_REMEMBERED)) ? shared : Set.of();
    }

    /** The label of the image that one of the pool's jobs needs. */
    public static String label(ConnectorSettings pool, CiJob job) {
        List<String> named = pool.imagesNamedBy(job);
        return named.isEmpty() ? vms(pool).first().label() : named.get(0);
    }

    static VmSettings vms(ConnectorSettings pool) {
        return requireNonNull(pool.jobs().vms());
    }
}

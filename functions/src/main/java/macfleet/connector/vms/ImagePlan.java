package macfleet.connector.vms;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The VMs that a pool should start next. The trigger makes it at each pass, and slots claim its entries in order, so that a request
 * reads the same few items however large the pool is.
 *
 * @param at identifies it
 * @param shared the labels whose runners also get the pool's own labels
 * @param emptying the Macs that start no VM, so that they can be drained
 * @param everyImageReady whether each image in use has an idle VM, so that a job is unlikely to need a switch
 */
public record ImagePlan(
        Instant at, List<Start> starts, Set<String> shared, Set<String> emptying, boolean everyImageReady) {
    public static final ImagePlan NONE = new ImagePlan(Instant.EPOCH, List.of(), Set.of(), Set.of(), false);

    /** A VM for the next free slot, or for one that stops an idle VM of an image in {@code replaces}. */
    public record Start(String label, List<String> replaces) {}

    /** How many of a plan's starts have been claimed. */
    public record Claims(Instant plan, int count) {}

    public Optional<Start> next(Optional<Claims> claims) {
        int claimed = claimed(claims);
        return claimed < starts.size() ? Optional.of(starts.get(claimed)) : Optional.empty();
    }

    public Claims claimNext(Optional<Claims> claims) {
        return new Claims(at, claimed(claims) + 1);
    }

    private int claimed(Optional<Claims> claims) {
        return claims.filter(made -> made.plan.equals(at)).map(Claims::count).orElse(0);
    }
}

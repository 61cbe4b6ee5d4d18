package macfleet.state;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The purchases of the last minutes, and what launching through a host resource group has left behind.
 *
 * @param count of all purchases ever made, which gives each its own client token
 * @param unconfirmedLaunches launches through a group that made no Mac that we saw, but may have made a host
 * @param firstGroupLaunch no host that is older than this can have been allocated for the pool by a group
 * @param hostGroup the group of the last such launch, which a pool that has left the config still needs
 */
public record Purchases(
        long count,
        Map<String, Purchase> byToken,
        List<Purchase> unconfirmedLaunches,
        @Nullable Instant firstGroupLaunch,
        @Nullable String hostGroup) {
    public Collection<Purchase> all() {
        return byToken.values();
    }

    /** Adds a purchase that is about to be sent for the first time. */
    public Purchases started(Purchase purchase) {
        String group = purchase.group();
        return new Purchases(
                count + 1,
                Maps.with(byToken, purchase.token(), purchase),
                unconfirmedLaunches,
                group != null && firstGroupLaunch == null ? purchase.firstSent() : firstGroupLaunch,
                group != null ? group : hostGroup);
    }

    public Purchases with(Purchase purchase) {
        return new Purchases(
                count,
                Maps.with(byToken, purchase.token(), purchase),
                unconfirmedLaunches,
                firstGroupLaunch,
                hostGroup);
    }

    /** Removes a purchase. If it {@code mayHaveMadeHost}, it goes on counting as an unconfirmed launch. */
    public Purchases ended(Purchase purchase, boolean mayHaveMadeHost) {
        List<Purchase> unconfirmed = mayHaveMadeHost
                ? Stream.concat(unconfirmedLaunches.stream(), Stream.of(purchase))
                        .toList()
                : unconfirmedLaunches;
        return new Purchases(
                count, Maps.with(byToken, purchase.token(), null), unconfirmed, firstGroupLaunch, hostGroup);
    }

    public Purchases forgettingGroupLaunches() {
        return new Purchases(count, byToken, List.of(), null, hostGroup);
    }

    public Purchases keepUnconfirmed(Predicate<Purchase> keep) {
        return unconfirmedLaunches.isEmpty()
                ? this
                : new Purchases(
                        count,
                        byToken,
                        unconfirmedLaunches.stream().filter(keep).toList(),
                        firstGroupLaunch,
                        hostGroup);
    }
}

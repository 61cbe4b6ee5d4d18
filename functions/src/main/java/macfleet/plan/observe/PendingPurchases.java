package macfleet.plan.observe;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.state.Action;
import macfleet.state.Decision;
import macfleet.state.PoolState;
import macfleet.state.Purchase;
import macfleet.state.PurchaseRequest;
import macfleet.state.Purchases;
import macfleet.state.Reason;

/**
 * The purchases that EC2's listings do not show yet. They count as capacity, so that nothing is bought twice.
 *
 * @param units the capacity that they are expected to bring
 * @param mostUnits the most that they can bring, which is what counts against {@code max}
 */
public record PendingPurchases(List<Purchase> unseen, int units, int mostUnits) {
    /** Confirms the purchases that the snapshot shows, and forgets those that have had time to show. */
    static Purchases update(Purchases before, Snapshot snapshot) {
        Purchases purchases = before;
        for (Purchase purchase : before.all()) {
            List<Machine> machines = machinesOf(purchase, snapshot);
            Optional<Host> host = hostOf(purchase, snapshot);
            if (purchase.settled(snapshot.now())) {
                boolean hostUnknown =
                        purchase.landedOn() == null && Lists.allMatch(machines, machine -> machine.hostId() == null);
                purchases = purchases.ended(purchase, purchase.group() != null && hostUnknown);
            } else if (host.isPresent()) {
                purchases = purchases.with(purchase.done(Map.of(host.get().id(), 1), null));
            } else if (purchase.request() instanceof PurchaseRequest.RunMac && !machines.isEmpty()) {
                Machine mac = machines.get(0);
                purchases = purchases.with(
                        purchase.done(Map.of(mac.id(), 1), mac.hostId() != null ? mac.hostId() : purchase.landedOn()));
            }
        }
        return purchases;
    }

    static PendingPurchases of(PoolSettings pool, PoolState state, Snapshot snapshot) {
        List<Purchase> unseen = new ArrayList<>();
        int units = 0;
        int mostUnits = 0;
        for (Purchase purchase : state.purchases().all()) {
            if (purchase.request() instanceof PurchaseRequest.CreateFleet
                    && purchase.status() == Purchase.Status.DONE
                    && state.machines()
                            .byId()
                            .keySet()
                            .containsAll(purchase.made().keySet())
                    && Lists.anyMatch(purchase.made().keySet(), state.machines()::ended)) {
                // All of this purchase's machines have been listed before. Those that ended may have left the listing,
                // and are not pending.
                continue;
            }
            int seen = hostOf(purchase, snapshot).isPresent()
                    ? 1
                    : machinesOf(purchase, snapshot).stream()
                            .mapToInt(machine -> pool.weight(machine.type()))
                            .sum();
            boolean known = purchase.status() == Purchase.Status.DONE;
            int most = (known ? purchase.units() : purchase.request().most()) - seen;
            if (most > 0) {
                unseen.add(purchase);
                units += Math.max(
                        0, (known ? purchase.units() : purchase.request().units()) - seen);
                mostUnits += most;
            }
        }
        return new PendingPurchases(List.copyOf(unseen), units, mostUnits);
    }

    /** Retries the purchases that got no response, except those that the pool's {@code surplus} makes unnecessary. */
    public List<Action> repeats(int surplus, Instant now) {
        List<Action> repeats = new ArrayList<>();
        int spare = surplus;
        for (Purchase purchase : unseen) {
            if (purchase.repeatable(now) && purchase.request().units() <= spare) {
                spare -= purchase.request().units();
            } else if (purchase.repeatable(now)) {
                repeats.add(new Action.Repeat(
                        purchase.token(),
                        new Decision(
                                Reason.REPEATED,
                                "repeating purchase " + purchase.token() + " unchanged: it has had no answer")));
            }
        }
        return repeats;
    }

    private static List<Machine> machinesOf(Purchase purchase, Snapshot snapshot) {
        return Lists.filter(snapshot.machines(), machine -> purchase.token().equals(machine.purchase()));
    }

    private static Optional<Host> hostOf(Purchase purchase, Snapshot snapshot) {
        return Lists.first(snapshot.hosts(), host -> purchase.token().equals(host.purchase()));
    }
}

package macfleet.plan.observe;

import static java.util.Comparator.naturalOrder;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.config.FleetSettings;
import macfleet.config.PoolSettings;
import macfleet.config.PurchaseOption;
import macfleet.cost.AwsPrices;
import macfleet.model.Machine;
import macfleet.state.BackoffKey;
import macfleet.state.LaunchSpec;
import macfleet.state.Placement;
import macfleet.state.PoolState;

/**
 * What a fleet pool's machines cost, in dollars an hour. The pool's {@code prices} come before AWS's On-Demand prices, and Spot costs
 * the On-Demand price where its own is not known. A price that is not known at all is empty, and never zero.
 */
public record FleetPrices(PoolSettings settings, AwsPrices aws, PoolState state, Instant now) {
    /**
     * The prices to read from AWS for a fleet with a connector. Any other pool uses only its configured {@code prices}.
     */
    public static AwsPrices.Query query(PoolSettings pool, LaunchSpec spec) {
        return new AwsPrices.Query(
                spec.platform(), spec.tenancy(), pool.unpriced(), pool.buysSpot() ? pool.typeNames() : List.of());
    }

    /** A Spot Instance costs its zone's Spot price. Any other costs the On-Demand price, also in a reservation, as on AWS's bill. */
    public OptionalDouble of(Machine machine) {
        return spot(machine)
                .or(() -> onDemandOrDearest(machine.type()))
                .map(OptionalDouble::of)
                .orElse(OptionalDouble.empty());
    }

    /** Empty unless it is a Spot Instance whose zone's price is known. */
    public Optional<Double> spot(Machine machine) {
        return machine.spot() ? spot(machine.type(), machine.zone()) : Optional.empty();
    }

    public Optional<Double> onDemand(String type) {
        return Optional.ofNullable(
                settings.prices().getOrDefault(type, aws.onDemand().get(type)));
    }

    /**
     * The price of the next weight unit that the pool would buy by its {@code purchase} order, once its reservations
     * are full. For Spot it is the mean over the types and zones, since EC2 chooses among them.
     */
    public OptionalDouble nextUnit() {
        boolean spot = onlySpot();
        for (PurchaseOption option : purchase()) {
            if (option != PurchaseOption.RESERVATIONS && !state.backoffs().blocks(BackoffKey.option(option), now)) {
                spot = option == PurchaseOption.SPOT;
                break;
            }
        }
        return spot ? unitPrices(true).average() : unitPrices(false).findFirst();
    }

    /** The most that a new weight unit may cost, whichever type and purchase option a launch falls back to. */
    public OptionalDouble dearestUnit() {
        return unitPrices(onlySpot()).max();
    }

    /** The types that the pool may launch, and has no price for. One that EC2 does not offer in the pool's zones needs none. */
    public List<String> unpriced() {
        return placements().stream()
                .filter(placement -> onDemand(placement.type()).isEmpty()
                        && !(onlySpot()
                                && spot(placement.type(), placement.zone()).isPresent()))
                .map(Placement::type)
                .distinct()
                .toList();
    }

    /** Why the pool has no price for {@link #unpriced}. */
    public String whyUnpriced() {
        String types = String.join(", ", unpriced());
        if (!settings.fleetWithConnector()) {
            return "the config has no price for " + types;
        }
        return "no price is known for " + types + ": "
                + (aws.problem() != null
                        ? "macfleet cannot read " + aws.problem()
                        : aws.query().onDemandTypes().containsAll(unpriced())
                                ? "the Price List has none"
                                : "the next scheduled pass asks AWS");
    }

    private DoubleStream unitPrices(boolean spot) {
        return placements().stream()
                .mapMultiToDouble((placement, prices) -> spot(placement.type(), placement.zone())
                        .filter(price -> spot)
                        .or(() -> onDemandOrDearest(placement.type()))
                        .ifPresent(price -> prices.accept(price / settings.weight(placement.type()))));
    }

    /** A type with no price, such as one that has left the list, is priced like the dearest that has one. */
    private Optional<Double> onDemandOrDearest(String type) {
        return onDemand(type)
                .or(() -> Stream.concat(settings.prices().values().stream(), aws.onDemand().values().stream())
                        .max(naturalOrder()));
    }

    private Optional<Double> spot(String type, String zone) {
        return Optional.ofNullable(aws.spot().getOrDefault(type, Map.of()).get(zone));
    }

    /**
     * The types and zones to price, best type first. A pool with no connector, or no usable launch template, gets each
     * listed type with an empty zone.
     */
    private List<Placement> placements() {
        LaunchSpec spec = state.launchSpec();
        return spec != null && settings.fleetWithConnector()
                ? spec.placements()
                : Lists.map(settings.typeNames(), type -> new Placement(type, "", ""));
    }

    private boolean onlySpot() {
        return purchase().equals(List.of(PurchaseOption.SPOT));
    }

    private List<PurchaseOption> purchase() {
        return settings.fleet().map(FleetSettings::purchase).orElse(List.of());
    }
}

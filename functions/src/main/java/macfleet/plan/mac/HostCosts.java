package macfleet.plan.mac;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.cost.Coverage;
import macfleet.cost.OnDemand;
import macfleet.model.Host;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolHost;
import macfleet.policy.CostModel;
import macfleet.policy.Recommendation;
import macfleet.state.LaunchSpec;
import macfleet.state.LearnedTimes;
import macfleet.state.Placement;

/** What a Mac pool's hosts cost, each at its own type's price, and which of them a Savings Plan pays for. */
final class HostCosts {
    private HostCosts() {}

    static CostModel model(Observation pool) {
        PoolSettings settings = pool.settings();
        String type = nextType(pool);
        LearnedTimes times = pool.state().times();
        return new CostModel(
                settings.price(type),
                heldRents(pool),
                coveredHosts(pool, pool.now()),
                settings.waitCostPerHour(),
                times.boot(),
                times.billedMinimum(type),
                settings.demand().jobsPerMachine(),
                settings.max());
    }

    /**
     * The Macs to buy and keep because the Savings Plan pays for them. No host is bought for the plan if the available
     * type costs more than the plan's, or if the plan ends within the host's 24-hour minimum.
     */
    static Recommendation committed(Observation pool) {
        PoolSettings settings = pool.settings();
        int keep = coveredHosts(pool, pool.now());
        if (keep == 0) {
            return Recommendation.NOTHING;
        }
        String type = nextType(pool);
        int grow = settings.price(type) > settings.firstTypePrice()
                        || price(pool, type).ineligible() > 0
                ? 0
                : coveredHosts(pool, pool.now().plus(Host.MINIMUM_ALLOCATION));
        int left = pool.savingsPlan().hosts();
        String why = "the Savings Plan pays for " + Formats.count(left, "host")
                + (left < settings.savingsPlan().orElseThrow().hosts() ? ", beside the account's other hosts" : "");
        return new Recommendation(Math.min(grow, settings.max()), why, keep, why);
    }

    /**
     * How many Macs in service the Savings Plan pays for at {@code time}: those on the pool's hosts, plus those on
     * hosts that it could buy. Hosts to buy are left out while the pool could release a host of an instance family that
     * the plan does not cover. Otherwise that host's Mac would be kept as if the plan paid for it.
     */
    static int coveredHosts(Observation pool, Instant time) {
        Coverage plan = pool.savingsPlan().at(time);
        if (plan.hosts() == 0) {
            return 0;
        }
        Set<String> outOfService = outOfService(pool);
        List<PoolHost> hosts = pool.hosts().all().stream()
                .filter(host -> host.ec2().state() != Host.State.FAILED)
                .sorted(comparing((PoolHost host) -> !outOfService.contains(host.id()))
                        .thenComparing(host -> pool.settings().price(host.ec2().type())))
                .toList();
        int covered = 0;
        double used = 0;
        boolean buyMore = plan.appliesTo(nextType(pool));
        for (PoolHost host : hosts) {
            double price = pool.settings().price(host.ec2().type());
            boolean inService = !outOfService.contains(host.id());
            if (plan.appliesTo(host.ec2().type())) {
                covered += inService && plan.hostsAt(price, used) > 0 ? 1 : 0;
                used += price;
            } else if (inService && !pool.now().isBefore(host.paidUntil())) {
                buyMore = false;
            }
        }
        return Math.min(
                plan.hosts(), covered + (buyMore ? plan.hostsAt(pool.settings().price(nextType(pool)), used) : 0));
    }

    /** Whether the Savings Plan has enough left to pay for a new host of this type through its 24-hour minimum. */
    static boolean planHasRoomFor(Observation pool, String type) {
        Coverage plan = pool.savingsPlan().throughout(pool.now().plus(Host.MINIMUM_ALLOCATION));
        return plan.appliesTo(type)
                && plan.hostsAt(pool.settings().price(type), held(pool).eligible()) > 0;
    }

    /** The most that these new hosts add to the bill in their 24-hour minimum, whichever of the pool's types they turn out to be. */
    static double firstDayCost(Observation pool, int hosts) {
        Coverage plan = pool.savingsPlan();
        double coveredHours = plan.hoursBetween(pool.now(), pool.now().plus(Host.MINIMUM_ALLOCATION));
        return pool.settings().typeNames().stream()
                .map(type -> price(pool, type).times(hosts))
                .mapToDouble(perHour -> perHour.total() * Host.MINIMUM_ALLOCATION.toHours()
                        - plan.paysFor(List.of(held(pool), perHour)).get(1) * coveredHours)
                .max()
                .orElse(0);
    }

    static OnDemand price(Observation pool, String type) {
        return pool.savingsPlan().at(pool.now()).price(pool.settings(), type);
    }

    /** The hourly price of the hosts that may exist and are not listed yet, taken to be the dearest type's. */
    static OnDemand unlisted(Observation pool) {
        double perHour = pool.hosts().unlisted() * pool.settings().dearestUnitPrice();
        return new OnDemand(perHour, perHour > 0 && price(pool, nextType(pool)).ineligible() > 0 ? perHour : 0);
    }

    private static OnDemand held(Observation pool) {
        Coverage plan = pool.savingsPlan().at(pool.now());
        return pool.hosts().all().stream()
                .filter(host -> host.ec2().state() != Host.State.FAILED)
                .map(host -> plan.price(pool.settings(), host.ec2().type()))
                .reduce(unlisted(pool), OnDemand::plus);
    }

    /** The hosts that use up a Savings Plan and run no jobs, such as one whose Mac is on hold or belongs to an Auto Scaling group. */
    private static Set<String> outOfService(Observation pool) {
        Stream<PoolHost> ofIdleMacs = pool.machines().live().stream()
                .filter(mac ->
                        !mac.serving() && (mac.drain() == null || mac.drain().failed() || mac.held()))
                .flatMap(mac -> pool.hosts().hostOf(mac).stream());
        Stream<PoolHost> unusable = pool.hosts().all().stream()
                .filter(host -> host.use() == PoolHost.Use.FOREIGN || host.use() == PoolHost.Use.UNUSABLE);
        return Stream.concat(ofIdleMacs, unusable).map(PoolHost::id).collect(toSet());
    }

    /** The type that a purchase would get: the first that no shortage rules out. */
    private static String nextType(Observation pool) {
        LaunchSpec spec = pool.state().launchSpec();
        String first = pool.settings().instanceTypes().get(0).type();
        return spec == null
                ? first
                : Lists.first(spec.placements(), placement -> !pool.state().ruledOut(placement, pool.now()))
                        .map(Placement::type)
                        .orElse(first);
    }

    /**
     * The hourly price of each held host: first those with Macs, the last to be scaled in first, and then the empty
     * hosts.
     */
    private static List<Double> heldRents(Observation pool) {
        if (pool.settings().prices().size() < 2) {
            return List.of();
        }
        return Stream.concat(
                        pool.machines().serving().stream()
                                .sorted(SpareMacs.order(pool).reversed())
                                .map(mac -> mac.ec2().type()),
                        pool.hosts().with(PoolHost.Use.EMPTY).stream()
                                .sorted(MacLaunches.ORDER)
                                .map(host -> host.ec2().type()))
                .map(pool.settings()::price)
                .toList();
    }
}

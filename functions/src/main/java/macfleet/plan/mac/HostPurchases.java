package macfleet.plan.mac;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.model.Fault;
import macfleet.model.Host;
import macfleet.plan.decide.Budget;
import macfleet.plan.decide.LaunchLimit;
import macfleet.plan.decide.NewHosts;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolHost;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.size.HostLimit;
import macfleet.plan.size.Sizing;
import macfleet.plan.size.Target;
import macfleet.state.Action;
import macfleet.state.BackoffKey;
import macfleet.state.CircuitBreaker;
import macfleet.state.Drain;
import macfleet.state.LaunchSpec;
import macfleet.state.Placement;
import macfleet.state.Reason;
import macfleet.state.SubnetAddresses;
import org.jspecify.annotations.Nullable;

/** Decides how many Dedicated Hosts to buy, and of which types. No other code plans the purchase of a Mac. */
final class HostPurchases {
    /**
     * The pool waits for a host whose scrub should end within this long of now, and buys no other, even if jobs are
     * queued.
     */
    private static final Duration SCRUB_ENDING = Duration.ofMinutes(10);

    private HostPurchases() {}

    /** Tells whether it planned a purchase. */
    static boolean plan(Observation pool, Sizing sizing, MacLaunches launches, LaunchLimit limit, PlanBuilder plan) {
        HostLimit hostLimit = sizing.hostLimit();
        int shortfall = shortfall(pool, sizing.target(), hostLimit, launches.macs());
        int allowed = shortfall <= 0 || mustRetryUsedHost(pool)
                ? 0
                : Math.min(limit.launches(), MacLaunches.MOST_AT_ONCE) - launches.launched();
        if (hostLimit != null && shortfall < shortfall(pool, sizing.target(), null, launches.macs())) {
            plan.note(hostLimit.why());
            plan.obstacle(hostLimit.why());
        } else if (shortfall <= 0 && sizing.target().grow() > launches.macs()) {
            plan.heldBack(
                    Reason.ON_ITS_WAY,
                    "using the hosts that the pool has, scrubbing ones included, rather than buying");
        } else if (shortfall > 0 && launches.hostsLeft() < shortfall) {
            plan.heldBack(
                    Reason.AT_MAX,
                    Formats.count(shortfall - Math.max(0, launches.hostsLeft()), "more Mac") + " wanted, but max is "
                            + pool.settings().max() + " hosts, scrubbing ones included");
        }
        int count = Math.min(shortfall, Math.min(allowed, launches.hostsLeft()));
        boolean buying = count > 0 && buy(pool, count, launches, sizing.target(), plan);
        if (launches.limited() || allowed < shortfall) {
            limit.explain(plan);
        }
        return buying;
    }

    /** What this pass and later ones buy for the present target, including a stand-in for each Mac whose hold is about to begin. */
    static NewHosts inAll(Observation pool, Sizing sizing, MacLaunches launches) {
        Target target = sizing.target();
        int macs = launches.macs() - Lists.count(pool.machines().serving(), PoolMachine::held);
        int wanted = Math.min(launches.hostsLeft(), shortfall(pool, target, sizing.hostLimit(), macs));
        if (wanted <= 0) {
            return NewHosts.NONE;
        }
        int count = Math.min(
                wanted,
                pool.settings().typeNames().stream()
                        .mapToInt(type -> affordable(pool, launches.budget(), type))
                        .max()
                        .orElse(0));
        // A host that only the Savings Plan asks for is bought only if the plan pays for it.
        boolean forThePlan = pool.queue().queued() == 0
                && target.grow() <= HostCosts.committed(pool).grow();
        int atAnyPrice = forThePlan ? Math.min(count, Math.max(0, target.firm() - macs)) : count;
        return new NewHosts(count, HostCosts.firstDayCost(pool, atAnyPrice));
    }

    /** How many more hosts of a type can be paid for their 24 hours, beside all that the pool has. */
    static int affordable(Observation pool, Budget budget, String type) {
        return (int) Math.max(0, budget.affordable(Host.MINIMUM_ALLOCATION, HostCosts.price(pool, type)));
    }

    /**
     * How many hosts to buy. For a floor or a Savings Plan, hosts that are scrubbing or whose Mac is being replaced
     * count as coming back. For queued jobs, only a host whose scrub is about to end counts.
     */
    private static int shortfall(Observation pool, Target target, @Nullable HostLimit limit, int macs) {
        List<PoolHost> scrubbing = pool.hosts().with(PoolHost.Use.SCRUBBING);
        int backSoon = Lists.count(scrubbing, host -> scrubEnding(host, pool.now()));
        int backLater = Lists.count(
                        scrubbing,
                        host -> !scrubEnding(host, pool.now()) && !host.record().leaving())
                + Lists.count(pool.machines().live(), HostPurchases::comesBack);
        int floor = Math.max(target.firm(), Math.min(target.grow(), HostCosts.coveredHosts(pool, pool.now())));
        int forQueue = Math.min(
                target.forQueue() - macs - backSoon,
                limit == null ? Integer.MAX_VALUE : limit.hosts() - pool.hosts().held());
        return Math.max(forQueue, floor - macs - backSoon - backLater);
    }

    /** Whether the Mac is being drained for a reboot, or for a new Mac on its host. */
    private static boolean comesBack(PoolMachine mac) {
        Drain drain = mac.drain();
        return drain != null
                && !mac.held()
                && !drain.failed()
                && (drain.cause() == Drain.Cause.REPLACEMENT || drain.reboot() != Drain.Reboot.NEVER);
    }

    /**
     * The policy judged each Mac above the firm target at the price of the first available type. So such a purchase
     * does not fall back to a more expensive type, or to one outside the Savings Plan: the next plan judges that price.
     */
    private static boolean buy(Observation pool, int wanted, MacLaunches launches, Target target, PlanBuilder plan) {
        Budget budget = launches.budget();
        LaunchSpec spec = requireNonNull(pool.state().launchSpec());
        List<Placement> open =
                Lists.filter(spec.placements(), placement -> !pool.state().ruledOut(placement, pool.now()));
        if (open.isEmpty()) {
            plan.heldBack(
                    pool.state().backoffs().shortageCode(),
                    "every type and zone has lately been short of hosts or of quota; they are tried again in minutes");
            return false;
        }
        double weighed = pool.settings().price(open.get(0).type());
        boolean weighedAsCovered = HostCosts.planHasRoomFor(pool, open.get(0).type());
        int count = Math.min(
                wanted,
                open.stream()
                        .mapToInt(placement -> affordable(pool, budget, placement.type()))
                        .filter(hosts -> hosts > 0)
                        .findFirst()
                        .orElse(0));
        if (count < wanted) {
            plan.heldBack(Reason.BUDGET, Formats.count(wanted - count, "host") + " not bought: " + budget.describe());
        }
        if (count > 0) {
            List<Placement> withinBudget = open.stream()
                    .filter(placement -> affordable(pool, budget, placement.type()) >= count)
                    .filter(placement -> launches.macs() + count <= target.firm()
                            || (pool.settings().price(placement.type()) <= weighed
                                    && (!weighedAsCovered
                                            || HostCosts.price(pool, placement.type())
                                                            .ineligible()
                                                    == 0)))
                    .toList();
            plan.add(new Action.BuyHosts(
                    count,
                    withinBudget,
                    spec.hostGroup() != null,
                    target.whyGrow().explaining("buying " + Formats.count(count, "host"))));
        }
        return count > 0;
    }

    /**
     * Whether to buy no host because the launch configuration is unproven and the pool has a host to try it on, such as
     * the host on which it just failed.
     */
    private static boolean mustRetryUsedHost(Observation pool) {
        CircuitBreaker breaker = pool.state().breaker();
        Set<String> failedMacs = pool.machines().live().stream()
                .filter(mac -> (breaker.failedChecks() && mac.has(Fault.OUTDATED_FAILS_CHECK))
                        || (mac.launchedUnder(breaker)
                                && (mac.broken()
                                        || (!mac.cameUp()
                                                && !mac.record().reboots().isEmpty()))))
                .map(PoolMachine::id)
                .collect(toSet());
        return !breaker.proven()
                && Lists.anyMatch(pool.hosts().all(), host -> switch (host.use()) {
                    case EMPTY, ARRIVING -> true;
                    case SCRUBBING ->
                        breaker.failures() > 0
                                || breaker.failedChecks()
                                || host.record().scrubs().isEmpty();
                    case UNUSABLE ->
                        pool.state().backoffs().recent(BackoffKey.launch(host.id()))
                                || (!host.handedOver()
                                        && SubnetAddresses.of(pool.state(), pool.now())
                                                .noneIn(host.ec2().zone()));
                    case OCCUPIED -> Lists.anyMatch(host.ec2().instanceIds(), failedMacs::contains);
                    case FOREIGN -> false;
                });
    }

    private static boolean scrubEnding(PoolHost host, Instant now) {
        return host.record()
                .lastScrub()
                .filter(start ->
                        Duration.between(start.plus(host.scrub()), now).abs().compareTo(SCRUB_ENDING) <= 0)
                .isPresent();
    }
}

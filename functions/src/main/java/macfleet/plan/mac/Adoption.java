package macfleet.plan.mac;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import macfleet.Lists;
import macfleet.model.Host;
import macfleet.model.Tags;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.observe.GroupHosts;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolHost;
import macfleet.state.Action;
import macfleet.state.BackoffKey;
import macfleet.state.Decision;
import macfleet.state.LaunchSpec;
import macfleet.state.Reason;

/** Tags the Macs and hosts that have become the pool's, and reports hosts that it holds but cannot use. */
final class Adoption {
    /** A Mac without the pool's tag may show on a host briefly before it is adopted. */
    private static final Duration FOREIGN_FOR = Duration.ofMinutes(30);

    private Adoption() {}

    static void plan(Observation pool, PlanBuilder plan) {
        LaunchSpec spec = pool.state().launchSpec();
        if (spec != null) {
            pool.hosts()
                    .adoptable()
                    .forEach(mac -> claim(
                            pool,
                            mac.id(),
                            Map.of(
                                    Tags.TEMPLATE,
                                    spec.template().tag(),
                                    Tags.ADOPTED,
                                    pool.now().truncatedTo(ChronoUnit.SECONDS).toString()),
                            "adopting " + mac.id() + ": it runs on a host that was handed to the pool",
                            plan));
        }
        Lists.filter(
                        pool.hosts().group().landedOn(),
                        host -> pool.hosts().byId().containsKey(host.id()))
                .forEach(host -> claimGroupHost(pool, host, plan));
        for (Host host : pool.hosts().group().unproven()) {
            plan.alert(
                    Reason.UNCLAIMED_HOST,
                    host.id(),
                    () -> host.id()
                            + " appeared in a host resource group during a launch that made no Mac, and is billed. If it is in the pool's group, give it the pool's "
                            + Tags.POOL + " tag, and macfleet will use or release it.");
        }
        for (PoolHost host : pool.hosts().all()) {
            if (host.use() == PoolHost.Use.FOREIGN) {
                plan.alertAfter(
                        FOREIGN_FOR,
                        Reason.UNUSABLE_HOST,
                        host.id(),
                        () -> host.id() + " runs "
                                + String.join(", ", host.ec2().instanceIds())
                                + ", which is not the pool's, so it can be neither used nor released. End that instance, or take the pool's tag off the host.");
            } else if (host.use() == PoolHost.Use.UNUSABLE) {
                mismatch(pool, host)
                        .ifPresent(
                                why -> plan.alert(
                                        Reason.UNUSABLE_HOST,
                                        host.id(),
                                        () -> host.id() + " was handed to the pool but cannot be used: " + why
                                                + ". Fix that, or take the pool's tag off the host; unless it is marked to keep, it is released in a day."));
            }
        }
    }

    /** Why the pool can never launch on a host that was handed to it. */
    static Optional<String> mismatch(Observation pool, PoolHost host) {
        return Optional.ofNullable(pool.state().launchSpec())
                .filter(spec -> host.handedOver())
                .flatMap(spec -> spec.mismatch(host.ec2()));
    }

    private static void claimGroupHost(Observation pool, Host host, PlanBuilder plan) {
        if (host.allocatedAt()
                .isAfter(requireNonNull(pool.state().purchases().firstGroupLaunch())
                        .minus(GroupHosts.CLOCK_SKEW))) {
            claim(
                    pool,
                    host.id(),
                    Map.of(Tags.PURCHASE, "group"),
                    "claiming " + host.id() + ": the group allocated it for the pool's launch",
                    plan);
            return;
        }
        claim(
                pool,
                host.id(),
                Map.of(Tags.KEEP, "true"),
                "borrowing " + host.id() + ": it was in the group before the pool's first launch",
                plan);
        plan.noticeEvery(
                Duration.ofDays(1),
                Duration.ZERO,
                Reason.ADOPTED,
                host.id(),
                () -> "A Mac landed on " + host.id()
                        + ", which macfleet did not allocate, so the host is marked to keep. Remove its " + Tags.KEEP
                        + " tag to let macfleet release it.");
    }

    private static void claim(Observation pool, String id, Map<String, String> tags, String text, PlanBuilder plan) {
        if (!pool.backingOff(BackoffKey.claim(id))) {
            plan.add(new Action.Claim(id, tags, new Decision(Reason.ADOPTED, text)));
        }
    }
}

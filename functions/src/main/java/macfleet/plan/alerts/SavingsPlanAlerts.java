package macfleet.plan.alerts;

import java.time.Duration;
import java.util.List;
import macfleet.Formats;
import macfleet.config.SavingsPlan;
import macfleet.demand.PolicySizing;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.PoolHost;
import macfleet.plan.observe.Snapshot;
import macfleet.state.ManualOverride;
import macfleet.state.Reason;

/** Alerts on a Savings Plan that goes unused, or is about to end. */
public final class SavingsPlanAlerts {
    /** Longer than a scrub and a boot, so that replacing a Mac raises nothing. */
    private static final Duration UNUSED_FOR = Duration.ofHours(8);

    /** A holiday fortnight says nothing about a commitment of years. */
    private static final Duration IDLE_FOR = Duration.ofDays(21);

    /** One alert goes out this long before the end, the last as it ends. */
    private static final List<Duration> NOTICE = List.of(Duration.ZERO, Duration.ofDays(7), Duration.ofDays(30));

    private SavingsPlanAlerts() {}

    public static void raise(Observation pool, PlanBuilder plan) {
        pool.settings()
                .savingsPlan()
                .filter(savings -> pool.snapshot().configStatus() == Snapshot.ConfigStatus.CONFIGURED
                        && pool.manualMode() != ManualOverride.Mode.DISOWN)
                .ifPresent(savings -> {
                    ending(pool, savings, plan);
                    unused(pool, savings, plan);
                });
    }

    private static void ending(Observation pool, SavingsPlan savings, PlanBuilder plan) {
        if (savings.until() == null || pool.past(savings.end(), Duration.ofDays(1))) {
            return;
        }
        NOTICE.stream()
                .filter(notice -> !pool.now().plus(notice).isBefore(savings.end()))
                .findFirst()
                .ifPresent(
                        notice -> plan.alertEvery(
                                notice.plusDays(1),
                                Duration.ZERO,
                                Reason.SAVINGS_PLAN,
                                "ends " + savings.until() + " " + notice,
                                () -> "The Savings Plan for " + Formats.count(savings.hosts(), "host")
                                        + (notice.isZero() ? " ended on " : " ends on ") + savings.until()
                                        + ". From then every host is weighed at its On-Demand price. `macfleet compare --discount` says what to commit to next; then change savingsPlan."));
    }

    private static void unused(Observation pool, SavingsPlan savings, PlanBuilder plan) {
        int committed = savings.hostsAt(pool.now());
        // A scrubbing host counts, as in a rollout some always are.
        long held = pool.hosts().all().stream()
                .filter(host -> host.ec2().billed() || host.use() == PoolHost.Use.SCRUBBING)
                .count();
        Integer mostBusy = pool.snapshot().demand().model().mostBusy();
        int everNeeded = mostBusy == null ? 0 : mostBusy;
        if (held < committed) {
            plan.alertAfter(
                    UNUSED_FOR,
                    Reason.SAVINGS_PLAN,
                    "unused",
                    () -> "The Savings Plan pays for " + Formats.count(committed, "host") + ", and the pool holds "
                            + held
                            + ". Unless other usage takes it up, "
                            + Formats.dollars(24
                                    * savings.perHour(pool.settings().firstTypePrice())
                                    * (committed - held)
                                    / committed)
                            + " a day is lost. `macfleet status` says what holds the pool back.");
        } else if (everNeeded < committed && PolicySizing.appliesTo(pool.settings())) {
            plan.alertEvery(
                    IDLE_FOR,
                    IDLE_FOR,
                    Reason.SAVINGS_PLAN,
                    "idle",
                    () -> "The Savings Plan pays for " + Formats.count(committed, "host")
                            + ", and for weeks jobs have not used more than " + everNeeded
                            + " at once. Give the rest to another pool, and lower savingsPlan.hosts.");
        }
    }
}

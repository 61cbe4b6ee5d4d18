package macfleet.plan.decide;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import macfleet.Formats;
import macfleet.config.PoolSettings;
import macfleet.config.SavingsPlan;
import macfleet.plan.observe.Observation;
import macfleet.state.Commitment;
import macfleet.state.Spend;
import org.jspecify.annotations.Nullable;

/**
 * A pool's spend this month, and what it can still commit to.
 *
 * @param limit the pool's {@code monthlyBudget}, if it has one
 * @param commitmentEnds when its Savings Plan ends
 */
public record Budget(@Nullable Double limit, Spend spend, List<Charge> charges, Instant commitmentEnds, Instant now) {
    /** Time allowed for builds to finish once the money runs out. A longer build still finishes, with an alert. */
    public static final Duration WIND_DOWN = Duration.ofHours(3);

    /** Keeps a sum of prices that is a whole number of hosts from being rounded down. */
    private static final double ROUNDING = 1e-9;

    /** A host or fleet, billed for at least {@code owedHours} more, and beyond that while it is {@code inUse}. */
    public record Charge(String id, double perHour, double owedHours, boolean inUse) {
        private double hours(double ifInUse) {
            return Math.max(owedHours, inUse ? ifInUse : 0);
        }
    }

    /**
     * Brings the stored spend up to date.
     *
     * @param perHour the rate at which the pool spends from now on
     * @param missed what its new hosts or machines had cost before this pass first saw them
     */
    public static Budget of(Observation pool, double perHour, double missed, List<Charge> charges) {
        Spend stored = requireNonNullElse(pool.state().monitoring().spend(), Spend.from(pool.now()));
        return new Budget(
                pool.settings().monthlyBudget(),
                stored.with(missed, perHour, commitment(pool), pool.now()),
                List.copyOf(charges),
                pool.settings().savingsPlan().map(SavingsPlan::end).orElse(Instant.EPOCH),
                pool.now());
    }

    /** The terms of the pool's Savings Plan, while it lasts. */
    public static Commitment commitment(Observation pool) {
        PoolSettings settings = pool.settings();
        return settings.savingsPlan()
                .filter(plan -> plan.hostsAt(pool.now()) > 0)
                .map(plan -> new Commitment(
                        plan.perHour(settings.firstTypePrice()), plan.hosts() * settings.firstTypePrice(), 0, 0))
                .orElse(Commitment.NONE);
    }

    /** How many hosts at this hourly price the Savings Plan pays for through a wind-down. */
    public int coveredHosts(double price) {
        return (int) (covers(WIND_DOWN) / price + ROUNDING);
    }

    /** The hours of this month for which something has been billed. */
    public static double hoursBilled(Instant start, Instant now) {
        return Math.max(0, Spend.hours(Collections.max(List.of(start, Spend.monthStart(now))), now));
    }

    public double spent() {
        return spend.at(now).dollars();
    }

    /** Whether scaling in must start now. */
    public boolean exhausted() {
        return affordable(WIND_DOWN, 1) < 0;
    }

    /** The same budget, once a host that it already pays for has been put back to work. */
    public Budget using(String id) {
        return new Budget(
                limit,
                spend,
                charges.stream()
                        .map(charge ->
                                charge.id.equals(id) ? new Charge(id, charge.perHour, charge.owedHours, true) : charge)
                        .toList(),
                commitmentEnds,
                now);
    }

    public String describe() {
        return Formats.dollars(spent()) + " of the month's " + Formats.dollars(requireNonNullElse(limit, 0.0))
                + " is spent";
    }

    /**
     * How many more hosts or units at this hourly price fit the budget, this month and next, if they and all in use run for
     * {@code span}. It is negative if what is in use does not fit. A Savings Plan is owed in any case, so what it covers always fits.
     */
    public double affordable(Duration span, double price) {
        if (limit == null) {
            return Integer.MAX_VALUE;
        }
        double hours = span.toMinutes() / 60.0;
        double hoursLeft = Spend.hours(now, Spend.monthEnd(now));
        Instant monthEnd = Spend.monthEnd(now);
        double thisMonth = limit - spent() - committed(now, monthEnd);
        double nextMonth = limit - committed(monthEnd, Spend.monthEnd(monthEnd));
        double unusedCover = covers(span);
        List<Charge> longestFirst = new ArrayList<>(charges);
        longestFirst.sort(comparingDouble(charge -> -charge.hours(hours)));
        for (Charge charge : longestFirst) {
            double billed = charge.hours(hours);
            double covered = billed == 0 ? 0 : Math.min(unusedCover, charge.perHour);
            unusedCover -= covered;
            thisMonth -= (charge.perHour - covered) * Math.min(billed, hoursLeft);
            nextMonth -= (charge.perHour - covered) * Math.max(0, billed - hoursLeft);
        }
        double fit = thisMonth / (price * Math.min(hours, hoursLeft));
        fit = hours > hoursLeft ? Math.min(fit, nextMonth / (price * (hours - hoursLeft))) : fit;
        boolean allCovered = covers(span) > 0
                && charges.stream()
                                .filter(charge -> charge.hours(hours) > 0)
                                .mapToDouble(Charge::perHour)
                                .sum()
                        <= covers(span) + ROUNDING;
        return allCovered ? Math.max(0, fit) + unusedCover / price + ROUNDING : fit;
    }

    private double covers(Duration span) {
        return now.plus(span).isAfter(commitmentEnds) ? 0 : spend.commitment().covers();
    }

    /** What the Savings Plan costs between two times. */
    private double committed(Instant from, Instant to) {
        return spend.commitment().perHour()
                * Math.max(0, Spend.hours(from, Collections.min(List.of(to, commitmentEnds))));
    }
}

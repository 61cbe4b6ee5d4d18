package macfleet.plan.decide;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import macfleet.Formats;
import macfleet.plan.observe.Observation;
import macfleet.state.Commitment;
import macfleet.state.Spend;
import org.jspecify.annotations.Nullable;

/**
 * A pool's spend this month, and what it can still commit to.
 *
 * @param limit the pool's {@code monthlyBudget}, if it has one
 */
public record Budget(@Nullable Double limit, Spend spend, List<Charge> charges, Instant now) {
    /** Time allowed for builds to finish once the money runs out. A longer build still finishes, with an alert. */
    public static final Duration WIND_DOWN = Duration.ofHours(3);

    /** A host or fleet, billed for at least {@code owedHours} more, and beyond that while it is {@code inUse}. */
    public record Charge(String id, double perHour, double owedHours, boolean inUse) {}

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
                stored.with(missed, perHour, Commitment.NONE, pool.now()),
                List.copyOf(charges),
                pool.now());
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
                now);
    }

    public String describe() {
        return Formats.dollars(spent()) + " of the month's " + Formats.dollars(requireNonNullElse(limit, 0.0))
                + " is spent";
    }

    /**
     * How many more hosts or units at this hourly price fit the budget, this month and next, if they and all in use run for
     * {@code span}. It is negative if what is in use does not fit.
     */
    public double affordable(Duration span, double price) {
        if (limit == null) {
            return Integer.MAX_VALUE;
        }
        double hours = span.toMinutes() / 60.0;
        double hoursLeft = Spend.hours(now, Spend.monthEnd(now));
        double thisMonth = limit - spent();
        double nextMonth = limit;
        for (Charge charge : charges) {
            double billed = Math.max(charge.owedHours, charge.inUse ? hours : 0);
            thisMonth -= charge.perHour * Math.min(billed, hoursLeft);
            nextMonth -= charge.perHour * Math.max(0, billed - hoursLeft);
        }
        double fit = thisMonth / (price * Math.min(hours, hoursLeft));
        return hours > hoursLeft ? Math.min(fit, nextMonth / (price * (hours - hoursLeft))) : fit;
    }
}

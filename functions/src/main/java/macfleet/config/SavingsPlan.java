package macfleet.config;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A pool's {@code savingsPlan}: a commitment that pays for the first {@code hosts} hosts of the pool's first type in each hour, used or not.
 *
 * @param discount off the On-Demand price, from 0 to 1
 * @param until the first day, in UTC, that it does not cover
 */
public record SavingsPlan(
        int hosts, double discount, @Nullable LocalDate until) {
    public Instant end() {
        return until == null ? Instant.MAX : until.atStartOfDay().toInstant(ZoneOffset.UTC);
    }

    /** The hosts that it covers at a time. */
    public int hostsAt(Instant time) {
        return time.isBefore(end()) ? hosts : 0;
    }

    /** The commitment in dollars an hour, given the On-Demand price of one host. */
    public double perHour(double hostPrice) {
        return hosts * hostPrice * (1 - discount);
    }
}

package macfleet.cli.offline;

import java.math.BigDecimal;
import macfleet.BadInput;
import macfleet.Formats;
import macfleet.backtest.baselines.ComparisonOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that add to what {@code compare} weighs. */
final class AlternativeOptions {
    /** The limits of a pool's {@code max} and of its {@code savingsPlan.discount}. */
    private static final int MOST_MACS = 2_000;

    private static final double MOST_DISCOUNT = 0.72;

    /** Far above any vendor's price, so a larger one is in cents or for an hour. */
    private static final double MOST_A_MINUTE = 5;

    @Option(
            names = "--today",
            paramLabel = "MACS",
            description = "Add the fixed fleet that you have now, with the waits that the history shows.")
    @Nullable
    Integer today;

    @Option(
            names = "--hosted",
            paramLabel = "DOLLARS",
            description = "Add hosted runners at this price for a minute, such as 0.102.")
    @Nullable
    Double hosted;

    @Option(
            names = "--discount",
            paramLabel = "SHARE",
            description = "A Savings Plan's discount, such as 0.44. Every policy gets its best commitment.")
    @Nullable
    String discount;

    ComparisonOptions read() {
        if (today != null && (today < 1 || today > MOST_MACS)) {
            throw new BadInput("--today must be a number of Macs from 1 to " + MOST_MACS);
        }
        if (hosted != null && !(hosted > 0 && hosted < MOST_A_MINUTE)) {
            throw new BadInput("--hosted must be dollars for one minute, above 0 and below "
                    + Formats.dollars(MOST_A_MINUTE) + ", as in 0.102");
        }
        return new ComparisonOptions(today, hosted, discount == null ? null : share(discount));
    }

    private static double share(String text) {
        double share = text.matches("(\\d{0,3}\\.)?\\d{1,9}%?")
                ? new BigDecimal(text.replace("%", ""))
                        .movePointLeft(text.endsWith("%") ? 2 : 0)
                        .doubleValue()
                : 0;
        if (share <= 0 || share > MOST_DISCOUNT) {
            throw new BadInput("--discount must be a share above 0 and up to " + MOST_DISCOUNT + ", as in 0.44 or 44%");
        }
        return share;
    }
}

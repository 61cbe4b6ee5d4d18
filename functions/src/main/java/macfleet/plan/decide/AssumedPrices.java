package macfleet.plan.decide;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import macfleet.Lists;
import macfleet.config.MacTypes;
import macfleet.config.PoolSettings;
import macfleet.state.Decision;

/** Marks the dollar figures of a pool that uses another Region's prices. */
public final class AssumedPrices {
    public static final String NOTE = "dollar figures use " + MacTypes.PRICED_REGION
            + "'s prices, not this Region's; `macfleet doctor` gives the prices to set";

    private static final Pattern DOLLARS = Pattern.compile("\\$\\d");

    private AssumedPrices() {}

    /**
     * The note about prices, if any of the decisions has a dollar figure. The note takes that decision's reason code.
     */
    static Optional<Decision> note(PoolSettings pool, List<Decision> decisions) {
        return Lists.first(decisions, decision -> needsNote(pool, decision.text()))
                .map(decision -> decision.withText(NOTE));
    }

    /**
     * Appends the note about prices to a text that is sent on its own, such as an alert, if the text has a dollar
     * figure.
     */
    static String mark(PoolSettings pool, String text) {
        return needsNote(pool, text) ? text + " (" + NOTE + ")" : text;
    }

    private static boolean needsNote(PoolSettings pool, String text) {
        return pool.pricesFrom() != null && DOLLARS.matcher(text).find() && !text.contains(NOTE);
    }
}

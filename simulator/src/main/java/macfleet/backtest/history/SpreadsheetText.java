package macfleet.backtest.history;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes users' text safe in a CSV file that a spreadsheet opens. */
public final class SpreadsheetText {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069]");

    private static final String BEFORE_FORMULA = "(?=[\\s\"]*[=+@-])";

    /** Where a spreadsheet would see a formula. In many locales it starts a new cell at a semicolon. */
    private static final Pattern FORMULA = Pattern.compile("(^|;)" + BEFORE_FORMULA);

    private static final Pattern ESCAPED_FORMULA = Pattern.compile("(^|;)'" + BEFORE_FORMULA);

    private SpreadsheetText() {}

    public static String cell(@Nullable String text) {
        return text == null ? "" : FORMULA.matcher(plain(text)).replaceAll("$1'");
    }

    /** A cell's text, without the {@code '} that keeps it from being a formula. */
    static String unescape(String cell) {
        return ESCAPED_FORMULA.matcher(cell).replaceAll("$1");
    }

    static String plain(String text) {
        return CONTROL.matcher(text).replaceAll(" ").strip();
    }
}

package macfleet.connector;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** Lines of {@code key=value}, which are the bodies of an agent's requests and of their replies. */
public final class KeyValueLines {
    private KeyValueLines() {}

    /** The first line with a key counts, as it does for the agent. */
    public static Map<String, String> parse(String body) {
        Map<String, String> values = new HashMap<>();
        body.lines()
                .forEach(line -> values.putIfAbsent(
                        StringUtils.substringBefore(line, '='), StringUtils.substringAfter(line, '=')));
        return values;
    }

    /** Sorted by key. */
    public static String format(Map<String, ?> values) {
        StringBuilder lines = new StringBuilder();
        new TreeMap<>(values)
                .forEach((key, value) ->
                        lines.append(key).append('=').append(value).append('\n'));
        return lines.toString();
    }
}

package macfleet.sim.iam;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** IAM's patterns: {@code *} for any run of characters and {@code ?} for one. */
final class Wildcards {
    /** arn, partition, service, Region, account and resource. Only the last may hold colons. */
    private static final int ARN_PARTS = 6;

    private Wildcards() {}

    static Predicate<String> text(String pattern) {
        if (!StringUtils.containsAny(pattern, '*', '?')) {
            return pattern::equals;
        }
        String start = pattern.substring(0, pattern.length() - 1);
        if (pattern.endsWith("*") && !StringUtils.containsAny(start, '*', '?')) {
            return value -> value.startsWith(start);
        }
        String regex = Pattern.quote(pattern).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q");
        return Pattern.compile(regex, Pattern.DOTALL).asMatchPredicate();
    }

    /** The ARN operators match each part by itself, so a wildcard stays within its part. */
    static Predicate<String> arn(String pattern) {
        if (pattern.equals("*")) {
            return value -> true;
        }
        List<Predicate<String>> parts =
                Stream.of(pattern.split(":", ARN_PARTS)).map(Wildcards::text).toList();
        return value -> {
            String[] actual = value.split(":", ARN_PARTS);
            return actual.length == parts.size()
                    && IntStream.range(0, actual.length)
                            .allMatch(i -> parts.get(i).test(actual[i]));
        };
    }

    static boolean anyMatches(List<Predicate<String>> patterns, String value) {
        for (Predicate<String> pattern : patterns) {
            if (pattern.test(value)) {
                return true;
            }
        }
        return false;
    }
}

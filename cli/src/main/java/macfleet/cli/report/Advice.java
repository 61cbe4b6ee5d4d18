package macfleet.cli.report;

import java.util.List;

/**
 * What a comparison tells the user to do, as plain text.
 *
 * @param pool YAML for {@code pools.yaml}, or empty
 */
public record Advice(List<String> sentences, String pool) {
    public static final Advice NONE = new Advice(List.of(), "");
}

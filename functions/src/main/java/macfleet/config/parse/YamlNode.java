package macfleet.config.parse;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import macfleet.BadInput;
import macfleet.config.Durations;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A place in a {@link YamlFile}, which may be absent. A reader returns empty when the value is absent or wrong; a wrong
 * one is also noted in the file, so that one pass finds every mistake.
 *
 * <p>Scalars stay text until the caller asks for a type. YAML 1.1's own guesses would make {@code no} false, {@code
 * 19:00} the number 1140 and {@code 010} eight.
 */
public final class YamlNode {
    private final YamlFile file;
    private final String name;
    private final int line;
    private final @Nullable Node node;
    private final @Nullable YamlNode defaults;

    YamlNode(YamlFile file, String name, int line, @Nullable Node node, @Nullable YamlNode defaults) {
        this.file = file;
        this.name = name;
        this.line = line;
        this.node = node;
        this.defaults = defaults;
    }

    /** The key that this value stands under. */
    public String name() {
        return name;
    }

    public boolean present() {
        return node != null;
    }

    public boolean isMap() {
        return node instanceof MappingNode;
    }

    /** Notes a mistake at this line, as "what is wrong; suggestion". */
    public void reject(String mistake) {
        file.add(line, mistake);
    }

    /** This map on top of another: maps merge key by key, at any depth, and any other value replaces the default. */
    public YamlNode over(YamlNode defaults) {
        return new YamlNode(file, name, line, node, defaults.isMap() ? defaults : null);
    }

    /** This map without its defaults. */
    public YamlNode own() {
        return new YamlNode(file, name, line, node, null);
    }

    /** A map's values by key, in the order of the file. */
    public Map<String, YamlNode> entries() {
        Map<String, YamlNode> entries = new LinkedHashMap<>();
        if (node instanceof MappingNode map) {
            map.getValue().forEach(tuple -> addEntry(tuple, entries));
        } else if (holdsValue()) {
            reject(name + " must be a map; write 'key: value' lines, indented below it");
            return entries;
        }
        if (defaults != null) {
            defaults.entries().forEach((key, fallback) -> entries.merge(key, fallback, YamlNode::over));
        }
        return entries;
    }

    private void addEntry(NodeTuple tuple, Map<String, YamlNode> entries) {
        int keyLine = lineOf(tuple.getKeyNode());
        if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
            file.add(keyLine, "a key in " + name + " is not plain text; quote any text that starts with { or [");
            return;
        }
        YamlNode first = entries.putIfAbsent(
                key.getValue(), new YamlNode(file, key.getValue(), keyLine, tuple.getValueNode(), null));
        if (first != null) {
            file.add(
                    keyLine,
                    "duplicate '%s' in %s, first on line %d; remove or rename one"
                            .formatted(key.getValue(), name, first.line));
        }
    }

    /** Rejects every key of this map but the known ones, and returns the map. */
    public YamlNode keys(String... known) {
        List<String> allowed = List.of(known);
        entries().forEach((key, value) -> {
            if (!allowed.contains(key)) {
                String unknown = "unknown key '" + key + "'";
                String hint = "; " + Suggestion.among(key, allowed);
                if (Suggestion.closest(key, allowed).isPresent()) {
                    value.reject(unknown + hint);
                } else {
                    file.add(value.line, unknown, hint);
                }
            }
        });
        return this;
    }

    public YamlNode get(String key) {
        return requireNonNullElse(entries().get(key), new YamlNode(file, key, line, null, null));
    }

    /** Like {@link #get}, but a missing key is a mistake. */
    public YamlNode require(String key, String suggestion) {
        YamlNode value = get(key);
        if (!value.present() && (isMap() || !holdsValue())) {
            reject(name + " has no " + key + "; " + suggestion);
        }
        return value;
    }

    /** The value of whichever of two exclusive keys is given. The map's own choice beats its defaults'. */
    public Optional<YamlNode> either(String one, String other) {
        for (YamlNode map : List.of(own(), this)) {
            if (map.get(one).present() && map.get(other).present()) {
                reject(name + " has both " + one + " and " + other + "; keep one");
                return Optional.empty();
            }
            for (String key : List.of(one, other)) {
                if (map.get(key).present()) {
                    return Optional.of(get(key));
                }
            }
        }
        if (isMap() || !holdsValue()) {
            reject(name + " has neither " + one + " nor " + other + "; add one");
        }
        return Optional.empty();
    }

    /** A list's items. A single value is a list of one. */
    public List<YamlNode> items() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(item -> new YamlNode(file, "an entry of " + name, lineOf(item), item, null))
                    .toList();
        }
        return holdsValue() ? List.of(own()) : List.of();
    }

    public Optional<String> text() {
        if (node == null) {
            return Optional.empty();
        }
        if (!holdsValue()) {
            return wrong(name + " has no value; give it one, or remove it");
        }
        if (!(node instanceof ScalarNode scalar)) {
            return wrong(name + " must be a single value, not a list or map; quote any text that starts with { or [");
        }
        if (file.tagged(scalar)) {
            return wrong(name + " starts with !, which YAML takes for a tag; write the value itself, in quotes");
        }
        if (scalar.isPlain() && scalar.getValue().matches("(?s)[“”„‘’].*")) {
            return wrong(name + " is in curly quotes, which YAML keeps as text; use straight quotes");
        }
        return Optional.of(scalar.getValue());
    }

    /** The text as the parser reads it. A {@link BadInput} from the parser becomes a mistake at this line. */
    public <T> Optional<T> as(Function<String, T> parser) {
        try {
            return text().map(parser);
        } catch (BadInput e) {
            return wrong(name + ": " + e.getMessage());
        }
    }

    public Optional<String> matching(Pattern form, String suggestion) {
        return text().flatMap(text -> form.matcher(text).matches()
                ? Optional.of(text)
                : wrong(name + " cannot be '" + text + "'; " + suggestion));
    }

    /** One of the choices, typed in any letter case and returned in the choice's. */
    public Optional<String> oneOf(Collection<String> choices) {
        return text().flatMap(text -> choices.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .or(() -> wrong(name + " cannot be '" + text + "'; " + Suggestion.among(text, choices))));
    }

    public Optional<Boolean> flag() {
        return oneOf(List.of("true", "false")).map(Boolean::valueOf);
    }

    public Optional<Double> number() {
        return text().flatMap(text -> {
            try {
                double number = new BigDecimal(text).doubleValue();
                return Double.isFinite(number) ? Optional.of(number) : wrong(name + " is too large; check the number");
            } catch (NumberFormatException e) {
                return wrong(name + " cannot be '" + text
                        + "'; write a plain number such as 1200 or 0.65, with no unit or separator");
            }
        });
    }

    public Optional<Double> positiveNumber() {
        return number().flatMap(number -> number > 0
                ? Optional.of(number)
                : wrong(name + " cannot be " + text().orElseThrow() + "; use a number above 0"));
    }

    /** A whole number within the bounds. {@code 1.000} is refused, since it is a thousand in much of the world. */
    public Optional<Integer> integer(int least, int most) {
        return number().flatMap(number -> {
            String text = text().orElseThrow();
            return number >= least && number <= most && number == Math.rint(number) && !text.endsWith(".000")
                    ? Optional.of(number.intValue())
                    : wrong(name + " cannot be " + text + "; use a whole number from " + least + " to " + most);
        });
    }

    /** A size. Its error for a unit, as in {@code 50GB}, names the unit that is meant. */
    public Optional<Integer> gibibytes(int most) {
        return text().flatMap(text -> text.matches(".*\\d *\\p{Alpha}+")
                ? wrong(name + " cannot be '" + text + "'; write a whole number of GiB, with no unit")
                : integer(1, most));
    }

    public Optional<Duration> duration(Duration least, Duration most) {
        return as(Durations::parse)
                .flatMap(duration -> duration.compareTo(least) >= 0 && duration.compareTo(most) <= 0
                        ? Optional.of(duration)
                        : wrong("%s cannot be %s; use %s to %s"
                                .formatted(
                                        name, text().orElseThrow(), Durations.format(least), Durations.format(most))));
    }

    /** The items that the reader accepts. A repeated one is a mistake. */
    public List<String> distinct(Function<YamlNode, Optional<String>> reader) {
        Set<String> values = new LinkedHashSet<>();
        for (YamlNode item : items()) {
            reader.apply(item).ifPresent(value -> {
                if (!values.add(value)) {
                    item.reject(name + " lists " + value + " twice; remove one");
                }
            });
        }
        return List.copyOf(values);
    }

    private boolean holdsValue() {
        return node != null && !node.getTag().equals(Tag.NULL);
    }

    private <T> Optional<T> wrong(String mistake) {
        reject(mistake);
        return Optional.empty();
    }

    static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }
}

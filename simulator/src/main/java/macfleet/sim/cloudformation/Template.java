package macfleet.sim.cloudformation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.StringReader;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A CloudFormation or SAM template. Anything wrong or not modelled is an {@link IllegalArgumentException}. */
public final class Template {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Pattern TRUE = Pattern.compile("(?i)true|yes|on");

    private final JsonNode json;
    private final Map<String, String> attributes;

    private Template(JsonNode json, Map<String, String> attributes) {
        this.json = json;
        this.attributes = attributes;
    }

    public static Template parse(String yaml) {
        Node document = new Yaml().compose(new StringReader(yaml));
        JsonNode json = document == null ? JSON.objectNode() : longForm(document);
        if (!json.path("Resources").isObject()) {
            throw new IllegalArgumentException("the template has no Resources");
        }
        return new Template(json, Map.of());
    }

    /** The same template, in which these attributes, such as {@code Table.Arn}, have values. */
    public Template withAttributes(Map<String, String> values) {
        return new Template(json, Map.copyOf(values));
    }

    /** The whole template, with {@code !Sub x} written as {@code {"Fn::Sub": "x"}} and so on. */
    public JsonNode json() {
        return json.deepCopy();
    }

    /**
     * The resources whose condition holds, by logical id, with intrinsic functions evaluated. A reference to a resource
     * stands for itself: {@code Table}, {@code Table.Arn}, {@code PlanFunction.Alias}. SAM's Globals are not merged in.
     */
    public JsonNode resolve(Map<String, String> parameters, String stackName, String region, String account) {
        return new Intrinsics(
                        json,
                        Parameters.values(json.path("Parameters"), parameters, stackName, region, account),
                        attributes)
                .resources();
    }

    private static JsonNode longForm(Node node) {
        JsonNode value = untagged(node);
        if (!node.getTag().isSecondary()) {
            return value;
        }
        String name = node.getTag().getValue().substring(1);
        if (name.equals("GetAtt") && value.isTextual()) {
            ArrayNode parts = JSON.arrayNode();
            Stream.of(value.asText().split("\\.", 2)).forEach(parts::add);
            value = parts;
        }
        return JSON.objectNode().set(name.equals("Ref") || name.equals("Condition") ? name : "Fn::" + name, value);
    }

    private static JsonNode untagged(Node node) {
        if (node instanceof SequenceNode list) {
            return JSON.arrayNode()
                    .addAll(list.getValue().stream().map(Template::longForm).toList());
        }
        if (node instanceof MappingNode map) {
            ObjectNode object = JSON.objectNode();
            for (NodeTuple entry : map.getValue()) {
                if (!(entry.getKeyNode() instanceof ScalarNode key)
                        || key.getTag().equals(Tag.MERGE)
                        || object.has(key.getValue())) {
                    throw new IllegalArgumentException(
                            "line " + (entry.getKeyNode().getStartMark().getLine() + 1)
                                    + " of the template has a key that is repeated, a merge or not text");
                }
                object.set(key.getValue(), longForm(entry.getValueNode()));
            }
            return object;
        }
        String text = ((ScalarNode) node).getValue();
        Tag tag = node.getTag();
        if (tag.equals(Tag.INT)) {
            long number = Long.decode(text);
            return number == (int) number ? JSON.numberNode((int) number) : JSON.numberNode(number);
        }
        if (tag.equals(Tag.FLOAT)) {
            return JSON.numberNode(Double.parseDouble(text));
        }
        if (tag.equals(Tag.BOOL)) {
            return JSON.booleanNode(TRUE.matcher(text).matches());
        }
        return tag.equals(Tag.NULL) ? JSON.nullNode() : JSON.textNode(text);
    }
}

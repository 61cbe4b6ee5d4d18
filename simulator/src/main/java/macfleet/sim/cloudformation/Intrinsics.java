package macfleet.sim.cloudformation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Evaluates a template's conditions and intrinsic functions. A missing node stands for {@code AWS::NoValue}. */
final class Intrinsics {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]*)}");

    private final JsonNode template;
    private final Map<String, JsonNode> parameters;
    private final Map<String, String> attributes;
    private final Set<String> conditionsInProgress = new HashSet<>();

    Intrinsics(JsonNode template, Map<String, JsonNode> parameters, Map<String, String> attributes) {
        this.template = template;
        this.parameters = parameters;
        this.attributes = attributes;
    }

    JsonNode resources() {
        ObjectNode resources = JSON.objectNode();
        template.path("Resources").forEachEntry((name, resource) -> {
            try {
                if (created(resource)) {
                    resources.set(name, evaluate(resource));
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
            }
        });
        return resources;
    }

    private boolean created(JsonNode resource) {
        return !resource.has("Condition") || condition(resource.get("Condition").asText());
    }

    private boolean condition(String name) {
        check(template.path("Conditions").has(name), "there is no condition " + name);
        check(conditionsInProgress.add(name), "the condition " + name + " depends on itself");
        boolean holds = holds(template.path("Conditions").get(name));
        conditionsInProgress.remove(name);
        return holds;
    }

    private boolean holds(JsonNode test) {
        check(test.isObject() && test.size() == 1, test, "is not a condition");
        String function = test.fieldNames().next();
        JsonNode argument = test.get(function);
        return switch (function) {
            case "Condition" -> condition(argument.asText());
            case "Fn::Equals" -> text(arguments(argument, 2).get(0)).equals(text(argument.get(1)));
            case "Fn::Not" -> !holds(arguments(argument, 1).get(0));
            case "Fn::And" -> !operands(argument).contains(false);
            case "Fn::Or" -> operands(argument).contains(true);
            default -> throw new IllegalArgumentException(function + " is not modelled in a condition");
        };
    }

    private List<Boolean> operands(JsonNode tests) {
        check(tests.isArray() && tests.size() >= 2 && tests.size() <= 10, tests, "must be 2 to 10 conditions");
        return tests.valueStream().map(this::holds).toList();
    }

    private JsonNode evaluate(JsonNode node) {
        if (node.isArray()) {
            return JSON.arrayNode()
                    .addAll(node.valueStream()
                            .map(this::evaluate)
                            .filter(item -> !item.isMissingNode())
                            .toList());
        }
        if (!node.isObject()) {
            return node;
        }
        ObjectNode object = JSON.objectNode();
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            String key = field.getKey();
            if (key.equals("Ref") || key.startsWith("Fn::")) {
                check(node.size() == 1, key + " must be the only key of its map");
                return call(key, field.getValue());
            }
            JsonNode value = evaluate(field.getValue());
            if (!value.isMissingNode()) {
                object.set(key, value);
            }
        }
        return object;
    }

    private JsonNode call(String function, JsonNode argument) {
        return switch (function) {
            case "Ref" -> ref(argument.asText());
            case "Fn::GetAtt" ->
                attribute(
                        argument.isTextual()
                                ? argument.asText()
                                : arguments(argument, 2).get(0).asText() + "." + text(argument.get(1)));
            case "Fn::If" ->
                evaluate(argument.get(condition(arguments(argument, 3).get(0).asText()) ? 1 : 2));
            case "Fn::Sub" ->
                argument.isTextual()
                        ? substitute(argument, JSON.objectNode())
                        : substitute(arguments(argument, 2).get(0), argument.get(1));
            case "Fn::Join" ->
                JSON.textNode(list(arguments(argument, 2).get(1))
                        .valueStream()
                        .map(this::text)
                        .collect(joining(argument.get(0).asText())));
            case "Fn::Split" ->
                JSON.arrayNode()
                        .addAll(Stream.of(text(arguments(argument, 2).get(1))
                                        .split(Pattern.quote(argument.get(0).asText()), -1))
                                .map(JSON::textNode)
                                .toList());
            case "Fn::Base64" ->
                JSON.textNode(Base64.getEncoder().encodeToString(text(argument).getBytes(UTF_8)));
            case "Fn::FindInMap" ->
                template.path("Mappings")
                        .required(text(arguments(argument, 3).get(0)))
                        .required(text(argument.get(1)))
                        .required(text(argument.get(2)));
            case "Fn::Select" ->
                select(Integer.parseInt(text(arguments(argument, 2).get(0))), list(argument.get(1)));
            default -> throw new IllegalArgumentException(function + " is not modelled here");
        };
    }

    private JsonNode ref(String name) {
        JsonNode parameter = parameters.get(name);
        if (parameter != null) {
            return parameter.deepCopy();
        }
        // SAM adds these two names for a function with AutoPublishAlias.
        String owner = name.replaceFirst("\\.(Alias|Version)$", "");
        JsonNode resource = resource(owner);
        check(owner.equals(name) || publishesAlias(resource), name + " needs a function with AutoPublishAlias");
        return JSON.textNode(name);
    }

    private boolean publishesAlias(JsonNode resource) {
        JsonNode own = resource.at("/Properties/AutoPublishAlias");
        JsonNode alias = own.isMissingNode() ? template.at("/Globals/Function/AutoPublishAlias") : own;
        return resource.path("Type").asText().equals("AWS::Serverless::Function")
                && !alias.asText().isEmpty();
    }

    private JsonNode attribute(String name) {
        check(name.contains("."), name + " names no attribute");
        String id = name.substring(0, name.indexOf('.'));
        // SAM gives each function a role, named after it.
        resource(id.endsWith("FunctionRole") ? id.substring(0, id.length() - "Role".length()) : id);
        return JSON.textNode(attributes.getOrDefault(name, name));
    }

    private JsonNode resource(String name) {
        JsonNode resource = template.path("Resources").path(name);
        check(resource.isObject(), "there is no parameter or resource " + name);
        check(created(resource), name + " is used, but its condition does not hold");
        return resource;
    }

    private JsonNode substitute(JsonNode pattern, JsonNode variables) {
        check(pattern.isTextual(), pattern, "is not text, which Fn::Sub needs");
        return JSON.textNode(VARIABLE.matcher(pattern.asText())
                .replaceAll(match -> Matcher.quoteReplacement(variable(match.group(1), variables))));
    }

    private String variable(String name, JsonNode variables) {
        if (name.startsWith("!")) {
            return "${" + name.substring(1) + "}";
        }
        if (variables.has(name)) {
            return text(variables.get(name));
        }
        return text(name.contains(".") && !name.endsWith(".Alias") ? attribute(name) : ref(name));
    }

    private static JsonNode select(int index, JsonNode list) {
        check(list.has(index), list, "has no item " + index);
        return list.get(index);
    }

    private String text(JsonNode node) {
        JsonNode value = evaluate(node);
        check(value.isValueNode() && !value.isNull(), node, "is not text");
        return value.asText();
    }

    private JsonNode list(JsonNode node) {
        JsonNode value = evaluate(node);
        check(value.isArray(), node, "is not a list");
        return value;
    }

    private static JsonNode arguments(JsonNode arguments, int count) {
        check(arguments.isArray() && arguments.size() == count, arguments, "must be a list of " + count);
        return arguments;
    }

    private static void check(boolean holds, JsonNode subject, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(subject + " " + problem);
        }
    }

    private static void check(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }
}

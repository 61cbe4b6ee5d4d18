package macfleet.sim.stack;

import static java.time.Duration.ofMinutes;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import macfleet.Json;
import macfleet.sim.cloud.AccountListener;
import macfleet.sim.cloud.EventEnvelope;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.stepfunctions.TaskFailed;

/** EventBridge and SNS: the template's rules and subscriptions, and Lambda's retries of what they deliver. */
public final class SimEventBridge implements AccountListener {
    private static final int DELIVERY_ATTEMPTS = 3;
    private static final Pattern RATE = Pattern.compile("rate\\((\\d+) minutes?\\)");

    /** Of each schedule's events, only one in this many is delivered. */
    public int everyNthTick = 1;

    /** The logical ids of the scheduled rules that deliver nothing. */
    public final Set<String> disabledSchedules = new HashSet<>();

    private final SimulatedStack stack;
    private final List<JsonNode> rules;
    private boolean enabled = true;

    SimEventBridge(SimulatedStack stack) {
        this.stack = stack;
        this.rules = stack.resolvedTemplate.ids("AWS::Events::Rule").stream()
                .map(stack.resolvedTemplate::properties)
                .toList();
        for (String id : stack.resolvedTemplate.ids("AWS::Events::Rule")) {
            JsonNode rule = stack.resolvedTemplate.properties(id);
            if (rule.has("ScheduleExpression")) {
                Matcher rate = RATE.matcher(rule.get("ScheduleExpression").asText());
                if (!rate.matches()) {
                    throw new NotModelled("the schedule " + rule.get("ScheduleExpression"));
                }
                long minutes = Long.parseLong(rate.group(1));
                stack.cloud.clock.schedule(Duration.ZERO, () -> tick(id, minutes, stack.cloud.now()));
            }
        }
    }

    @Override
    public void event(JsonNode event) {
        for (JsonNode rule : rules) {
            if (rule.has("EventPattern") && matches(rule.get("EventPattern"), event)) {
                deliver(rule, event);
            }
        }
    }

    /** Delivers an SNS message to the functions that the template subscribes to its topic. */
    void publish(String topic, String message) {
        JsonNode event = Json.MAPPER.valueToTree(Map.of(
                "Records",
                List.of(Map.of("EventSource", "aws:sns", "Sns", Map.of("TopicArn", topic, "Message", message)))));
        stack.resolvedTemplate.ids("AWS::SNS::Subscription").stream()
                .map(stack.resolvedTemplate::properties)
                .filter(subscription ->
                        subscription.required("TopicArn").asText().equals(topic)
                                && subscription.required("Protocol").asText().equals("lambda"))
                .forEach(subscription ->
                        deliver(subscription.required("Endpoint").asText(), event));
    }

    public void disable() {
        enabled = false;
    }

    private void tick(String id, long minutes, Instant due) {
        Instant next = due.truncatedTo(ChronoUnit.MINUTES).plus(ofMinutes(minutes * everyNthTick));
        stack.cloud.clock.schedule(Duration.between(stack.cloud.now(), next), () -> tick(id, minutes, next));
        if (!disabledSchedules.contains(id)) {
            deliver(
                    stack.resolvedTemplate.properties(id),
                    EventEnvelope.of(stack.cloud, "aws.events", "Scheduled Event", Map.of()));
        }
    }

    private void deliver(JsonNode rule, JsonNode event) {
        for (JsonNode target : rule.required("Targets")) {
            deliver(target.required("Arn").asText(), event);
        }
    }

    /** Invokes a function asynchronously. */
    void deliver(String function, JsonNode event) {
        for (Duration delay : stack.transport.faults.deliveries()) {
            stack.cloud.clock.schedule(delay, () -> attempt(function, event, 1));
        }
    }

    private void attempt(String function, JsonNode event, int attempt) {
        try {
            if (enabled) {
                stack.lambda.handle(function, event);
            }
        } catch (TaskFailed e) {
            if (attempt == DELIVERY_ATTEMPTS) {
                stack.telemetry.deadLetters++;
            } else {
                stack.cloud.clock.schedule(ofMinutes(attempt), () -> attempt(function, event, attempt + 1));
            }
        }
    }

    private static boolean matches(JsonNode pattern, JsonNode value) {
        return pattern.isArray()
                ? pattern.valueStream().anyMatch(value::equals)
                : pattern.propertyStream().allMatch(field -> matches(field.getValue(), value.path(field.getKey())));
    }
}

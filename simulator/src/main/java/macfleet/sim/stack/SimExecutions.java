package macfleet.sim.stack;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import macfleet.Json;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.sdk.FunctionCrash;
import macfleet.sim.sdk.SimCaller;
import macfleet.sim.sdk.SimResourceGroups;
import macfleet.sim.sdk.SimSfn;
import macfleet.sim.stepfunctions.Engine;
import macfleet.sim.stepfunctions.Execution;
import macfleet.sim.stepfunctions.TaskFailed;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** Step Functions: runs the stack's state machine under its role. */
public final class SimExecutions implements SimSfn.Backend {
    /** AWS keeps names for 90 days. The trigger's names contain the minute, so none is reused this late. */
    private static final Duration RETENTION = ofHours(2);

    /** Notified of every execution as it starts. */
    public final List<Consumer<Execution>> startListeners = new ArrayList<>();

    private final SimulatedStack stack;
    private final SimCaller role;
    private final Map<String, Execution> byName = new LinkedHashMap<>();
    private final Random jitter = new Random(0);
    private String current = "";

    SimExecutions(SimulatedStack stack) {
        this.stack = stack;
        this.role = new SimCaller(stack.transport, "StateMachine", stack.resolvedTemplate.permissions("StateMachine"));
    }

    /** The executions of the last two hours, oldest first. */
    public List<Execution> recent() {
        return List.copyOf(byName.values());
    }

    @Override
    public @Nullable Execution find(String name) {
        return byName.get(name);
    }

    @Override
    public void start(String name, JsonNode input) {
        Execution execution = stack.resolvedTemplate.stateMachine().start(name, input, new Tasks());
        byName.put(name, execution);
        stack.cloud.clock.after(RETENTION, () -> byName.remove(name));
        startListeners.forEach(listener -> listener.accept(execution));
    }

    String current() {
        return current;
    }

    private final class Tasks implements Engine {
        @Override
        public Instant now() {
            return stack.cloud.now();
        }

        @Override
        public void schedule(Duration delay, Runnable step) {
            stack.cloud.clock.schedule(delay.plus(stack.transport.faults.stepDelay()), step);
        }

        @Override
        public double random() {
            return jitter.nextDouble();
        }

        @Override
        public JsonNode invoke(Execution execution, String resource, JsonNode parameters) {
            String outer = current;
            current = execution.name();
            try {
                return switch (resource) {
                    case "arn:aws:states:::lambda:invoke" -> lambda(parameters);
                    case "arn:aws:states:::aws-sdk:resourcegroups:ungroupResources" ->
                        role.within(ofMinutes(1), () -> SimResourceGroups.ungroup(role, parameters));
                    default -> throw new NotModelled("the task " + resource);
                };
            } catch (SdkException | FunctionCrash e) {
                throw new TaskFailed("States.TaskFailed", String.valueOf(e.getMessage()));
            } finally {
                current = outer;
            }
        }

        private JsonNode lambda(JsonNode parameters) {
            String function = parameters.required("FunctionName").asText();
            role.authorize("lambda:InvokeFunction", function, Map.of());
            if (parameters.path("InvocationType").asText().equals("Event")) {
                stack.eventBridge.deliver(function, parameters.required("Payload"));
                return Json.MAPPER.createObjectNode().put("StatusCode", 202).put("Payload", "");
            }
            return Json.MAPPER
                    .createObjectNode()
                    .set("Payload", stack.lambda.invoke(function, parameters.required("Payload")));
        }
    }
}

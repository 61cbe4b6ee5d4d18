package macfleet.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import macfleet.Json;
import macfleet.workflow.ErrorCauses;
import macfleet.workflow.ExecutionOutput;
import macfleet.workflow.ManualInput;
import macfleet.workflow.PoolReport;
import macfleet.workflow.Services;
import macfleet.workflow.Timeouts;
import macfleet.workflow.steps.AcceptStep;
import macfleet.workflow.steps.ClaimStep;
import macfleet.workflow.steps.DrainStep;
import macfleet.workflow.steps.LaunchFleetStep;
import macfleet.workflow.steps.MacPurchaseSteps;
import macfleet.workflow.steps.PlanStep;
import macfleet.workflow.steps.ReleaseStep;
import macfleet.workflow.steps.StepContext;
import macfleet.workflow.steps.TerminateStep;
import macfleet.workflow.steps.UnlockStep;
import org.jspecify.annotations.Nullable;

/** Runs one task of the state machine. Each task has its own function and role, and that function's {@code STEP} variable names it. */
public final class StepHandler extends Handler {
    /** The values of {@code STEP}, in the order in which an execution reaches them. */
    public enum Step {
        ACCEPT,
        PLAN,
        CLAIM,
        ALLOCATE,
        LAUNCH_MACS,
        LAUNCH_FLEET,
        DRAIN,
        TERMINATE,
        RELEASE,
        UNLOCK,
        REPORT
    }

    private final Step step;

    public StepHandler() {
        this(LambdaServices.primed(Timeouts.USUAL), Step.valueOf(LambdaServices.variable("STEP")));
    }

    public StepHandler(Services services, Step step) {
        super(services);
        this.step = step;
    }

    @Override
    public Object handle(JsonNode event) {
        return switch (step) {
            case ACCEPT -> AcceptStep.run(services, event.path("plan").asText(), input(event));
            case PLAN -> PlanStep.run(services, pool(event), execution(event), input(event));
            case CLAIM -> ifLockHeld(event, ClaimStep::run);
            case ALLOCATE -> ifLockHeld(event, context -> new MacPurchaseSteps(context).allocateHosts());
            case LAUNCH_MACS -> ifLockHeld(event, context -> new MacPurchaseSteps(context).launchMacs());
            case LAUNCH_FLEET -> launchFleet(event);
            case DRAIN -> ifLockHeld(event, DrainStep::run);
            case TERMINATE -> ifLockHeld(event, TerminateStep::run);
            case RELEASE -> release(event);
            case UNLOCK -> UnlockStep.run(services, pool(event), execution(event), caughtError(event));
            case REPORT -> report(event);
        };
    }

    /** Does nothing if the execution has lost the pool's lock. */
    private Object ifLockHeld(JsonNode event, Consumer<StepContext> work) {
        Optional<StepContext> context = StepContext.resume(services, pool(event), execution(event));
        context.ifPresent(work);
        return Map.of("heldLock", context.isPresent());
    }

    /** The reply names the machines whose runners the state machine has the runner function preregister. */
    private Object launchFleet(JsonNode event) {
        return StepContext.resume(services, pool(event), execution(event))
                .map(LaunchFleetStep::run)
                .filter(batches -> !batches.isEmpty())
                .map(batches -> Map.of("preregister", batches))
                .orElse(Map.of());
    }

    /** The reply names the hosts that the state machine must first take out of their host resource group. */
    private Object release(JsonNode event) {
        return StepContext.resume(services, pool(event), execution(event))
                .flatMap(ReleaseStep::run)
                .map(ungroup -> Map.of("ungroup", ungroup))
                .orElse(Map.of());
    }

    private static Object report(JsonNode event) {
        return ExecutionOutput.of(Stream.concat(
                        event.required("pools").valueStream(),
                        event.path("done").valueStream())
                .map(report -> Json.MAPPER.convertValue(report, PoolReport.class))
                .toList());
    }

    private static String pool(JsonNode event) {
        return event.required("pool").asText();
    }

    private static String execution(JsonNode event) {
        return event.required("plan").asText();
    }

    /** Under {@code sam local invoke}, every input is a dry run. */
    private ManualInput input(JsonNode event) {
        ManualInput input = ManualInput.parse(
                event.required("input"),
                Instant.parse(event.required("startedAt").asText()));
        return new ManualInput(input.pool(), input.request(), input.dryRun() || services.local());
    }

    /** What an earlier state's {@code Catch} has put in the event. */
    private static @Nullable String caughtError(JsonNode event) {
        JsonNode error = event.path("error");
        return error.isMissingNode()
                ? null
                : ErrorCauses.message(error.path("Cause").asText()) + " ("
                        + error.path("Error").asText() + ")";
    }
}

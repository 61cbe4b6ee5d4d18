package macfleet.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import macfleet.workflow.Services;
import macfleet.workflow.steps.AcceptStep;

/** The {@code Accept} state. */
public final class AcceptHandler extends Handler {
    public AcceptHandler() {
        this(LambdaServices.primed());
    }

    public AcceptHandler(Services services) {
        super(services);
    }

    @Override
    Object handle(JsonNode event) {
        return AcceptStep.run(services, event.path("plan").asText(), input(event));
    }
}

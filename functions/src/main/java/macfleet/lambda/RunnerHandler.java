package macfleet.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import macfleet.cache.CacheEndpoint;
import macfleet.connector.HttpReply;
import macfleet.connector.runners.LogEndpoint;
import macfleet.connector.runners.RunnerEndpoint;
import macfleet.connector.runners.RunnerRegistration;
import macfleet.workflow.Services;
import macfleet.workflow.Timeouts;

/** The agents' API: {@code POST /install}, {@code POST /runner}, {@code POST /log} and {@code POST /cache}. The state machine also invokes it, to preregister runners. */
public final class RunnerHandler extends HttpFunction {
    private static final JsonPointer USER_ID = JsonPointer.compile("/requestContext/authorizer/iam/userId");

    public RunnerHandler() {
        this(LambdaServices.primed(Timeouts.PUBLIC_ENDPOINT));
    }

    public RunnerHandler(Services services) {
        super(services);
    }

    @Override
    HttpReply answer(JsonNode event, JsonNode headers, byte[] body) {
        // API Gateway puts a request's body inside its own event, so no machine can send this key.
        if (event.has("preregister")) {
            new RunnerRegistration(services.connectors(), services.ciSystems())
                    .preregister(
                            event.required("pool").asText(),
                            event.get("preregister")
                                    .valueStream()
                                    .map(JsonNode::asText)
                                    .toList(),
                            services::now,
                            services.telemetry()::info);
            return new HttpReply(200, "done");
        }
        RunnerEndpoint endpoint =
                new RunnerEndpoint(services.connectors(), services.ciSystems(), services.telemetry()::info);
        return RunnerEndpoint.Caller.parse(event.at(USER_ID).asText())
                .map(caller -> switch (event.path("routeKey").asText()) {
                    case "POST /install" ->
                        endpoint.install(caller, services.region(), services.telemetry()::machineLog);
                    case "POST /log" ->
                        new LogEndpoint(services.connectors(), services.telemetry()::machineLog)
                                .answer(caller, new String(body, UTF_8), services.now());
                    case "POST /cache" ->
                        new CacheEndpoint(services.connectors(), services.ciSystems(), services.cacheBucket())
                                .answer(caller, new String(body, UTF_8), services.now());
                    default -> endpoint.answer(caller, new String(body, UTF_8), services.now());
                })
                .orElse(HttpReply.UNAUTHORIZED);
    }
}

package macfleet.sim.stack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import macfleet.Json;
import macfleet.ci.Http;
import macfleet.sim.cloud.LaunchResources;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.sdk.TokenBucket;
import macfleet.sim.stepfunctions.TaskFailed;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** API Gateway: the template's HTTP APIs, with their routes, IAM authorization, throttles and permission to invoke. */
public final class SimHttpApi {
    private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

    /** A session of a role, whose signature is taken to be right. EC2 names an instance's session after the instance. */
    public record Signer(String roleArn, String session) {}

    private record Route(
            String api,
            String arn,
            boolean needsIam,
            String key,
            Pattern path,
            List<String> variables,
            String function,
            TokenBucket throttle) {}

    /** Whether the endpoint is disabled. Each deploy sets it. */
    public boolean disabled = true;

    /** The requests that have been refused for their rate. */
    public long throttled;

    private final SimulatedStack stack;
    private final List<Route> routes;

    SimHttpApi(SimulatedStack stack) {
        this.stack = stack;
        routes = stack.resolvedTemplate.ids("AWS::ApiGatewayV2::Route").stream()
                .map(id -> route(stack.resolvedTemplate, id))
                .toList();
    }

    /** The stack's {@code EndpointUrl}. */
    public String url() {
        return "Api.ApiEndpoint";
    }

    /** The address that machines are given. */
    public String agentUrl() {
        return stack.resolvedTemplate
                .properties("Config")
                .required("AgentApiUrl")
                .asText();
    }

    /** A request to {@link #url}. The names of the headers are in lower case. */
    public Http.Response post(String path, Map<String, String> headers, String body) {
        return post("Api", path, headers, body, null);
    }

    /** A request to {@link #agentUrl}, which is unsigned if {@code signer} is null. */
    public Http.Response postToAgentApi(@Nullable Signer signer, String path, String body) {
        return post("AgentApi", path, Map.of(), body, signer);
    }

    /** The same, signed with the machine's role if it has one. */
    public Http.Response postAs(SimInstance machine, String path, String body) {
        String role = stack.cloud.resources.profiles.get(machine.profile());
        return postToAgentApi(role == null ? null : new Signer(role, machine.id), path, body);
    }

    private Http.Response post(
            String api, String path, Map<String, String> headers, String body, @Nullable Signer signer) {
        for (Route route : routes) {
            if (disabled || !route.api.equals(api) || !route.key.startsWith("POST ")) {
                continue;
            }
            Matcher match = route.path.matcher(path);
            if (match.matches()) {
                if (route.needsIam
                        && (signer == null
                                || !stack.cloud.resources.allows(signer.roleArn, "execute-api:Invoke", route.arn))) {
                    return error(403, "Forbidden");
                }
                if (!route.throttle.take(stack.cloud.now())) {
                    throttled++;
                    return error(429, "Too Many Requests");
                }
                ObjectNode event = Json.MAPPER
                        .createObjectNode()
                        .put("version", "2.0")
                        .put("routeKey", route.key)
                        .put("rawPath", path)
                        .put("body", body)
                        .put("isBase64Encoded", false);
                headers.forEach(event.putObject("headers")::put);
                ObjectNode parameters = event.putObject("pathParameters");
                route.variables.forEach(name -> parameters.put(name, match.group(name)));
                ObjectNode context = event.putObject("requestContext");
                if (route.needsIam && signer != null) {
                    context.putObject("authorizer")
                            .putObject("iam")
                            .put("userId", LaunchResources.roleId(signer.roleArn) + ":" + signer.session);
                }
                return invoke(route, event);
            }
        }
        return error(404, "Not Found");
    }

    private Http.Response invoke(Route route, JsonNode event) {
        try {
            Map<?, ?> reply = (Map<?, ?>) stack.lambda.handle(route.function, event);
            return new Http.Response((Integer) requireNonNull(reply.get("statusCode")), Map.of(), (String)
                    requireNonNull(reply.get("body")));
        } catch (TaskFailed e) {
            return error(500, "Internal Server Error");
        }
    }

    private static Route route(ResolvedTemplate template, String id) {
        String key = template.properties(id).required("RouteKey").asText();
        JsonNode integration = template.properties(StringUtils.removeStart(
                template.properties(id).required("Target").asText(), "integrations/"));
        String function = integration.required("IntegrationUri").asText();
        if (!integration.required("PayloadFormatVersion").asText().equals("2.0")) {
            throw new NotModelled("the payload format of " + id);
        }
        String api = template.properties(id).required("ApiId").asText();
        JsonNode stage = template.ids("AWS::ApiGatewayV2::Stage").stream()
                .map(template::properties)
                .filter(each -> each.required("ApiId").asText().equals(api))
                .findFirst()
                .orElseThrow();
        String source = SimAccount.arn(
                "execute-api", api + "/" + stage.required("StageName").asText() + "/" + key.replace(" ", ""));
        if (template.ids("AWS::Lambda::Permission").stream()
                .map(template::properties)
                .noneMatch(permission ->
                        permission.required("FunctionName").asText().equals(function)
                                && permission.required("Principal").asText().equals("apigateway.amazonaws.com")
                                && FilenameUtils.wildcardMatch(
                                        source, permission.required("SourceArn").asText()))) {
            throw new IllegalStateException(id + " may not invoke " + function);
        }
        JsonNode limits = stage.required("DefaultRouteSettings");
        return new Route(
                api,
                source,
                template.properties(id).path("AuthorizationType").asText().equals("AWS_IAM"),
                key,
                Pattern.compile(
                        VARIABLE.matcher(StringUtils.substringAfter(key, " ")).replaceAll("(?<$1>[^/]+)")),
                VARIABLE.matcher(key).results().map(found -> found.group(1)).toList(),
                function,
                new TokenBucket(
                        limits.required("ThrottlingBurstLimit").asDouble(),
                        limits.required("ThrottlingRateLimit").asDouble()));
    }

    private static Http.Response error(int status, String message) {
        return new Http.Response(status, Map.of(), Json.write(Map.of("message", message)));
    }
}

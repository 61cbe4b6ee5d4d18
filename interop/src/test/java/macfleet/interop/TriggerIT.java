package macfleet.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import macfleet.Json;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.ComparisonOperator;
import software.amazon.awssdk.services.cloudwatch.model.StateValue;
import software.amazon.awssdk.services.cloudwatch.model.Statistic;

/** A one-minute pass that finds demand in CloudWatch. It looks at every pool, so no other test runs meanwhile. */
@Isolated
class TriggerIT {
    private static final MotoStack STACK = Shared.STACK;

    @BeforeAll
    static void aMinutePassesWithJobsQueuedAndAnAlarmFiring() throws InterruptedException {
        CloudWatchClient cloudWatch = Moto.client(CloudWatchClient.builder());
        Map.of("Queued", 2.0, "Running", 0.0)
                .forEach((name, value) -> cloudWatch.putMetricData(request -> request.namespace("CI")
                        .metricData(datum -> datum.metricName(name)
                                .dimensions(dimension -> dimension.name("Queue").value("linux"))
                                .timestamp(Instant.now())
                                .value(value))));
        cloudWatch.putMetricAlarm(request -> request.alarmName("backlog")
                .namespace("CI")
                .metricName("Backlog")
                .statistic(Statistic.MAXIMUM)
                .period(60)
                .evaluationPeriods(1)
                .threshold(1.0)
                .comparisonOperator(ComparisonOperator.GREATER_THAN_THRESHOLD));
        cloudWatch.setAlarmState(request ->
                request.alarmName("backlog").stateValue(StateValue.ALARM).stateReason("test"));

        assertThat(STACK.tick().path("pools")).extracting(JsonNode::asText).contains("queued", "alarmed");
        MotoExecution.triggered(STACK, "queued");
        MotoExecution.triggered(STACK, "alarmed");
    }

    @Test
    void eachPoolGrowsByItsDemand() {
        assertThat(new MotoPool(STACK, "queued").machines()).hasSize(2);
        assertThat(new MotoPool(STACK, "alarmed").machines()).hasSize(1);
    }

    @Test
    void aDecisionIsLoggedAsJson() throws IOException {
        assertThat(log("LaunchFleetFunction"))
                .filteredOn(line -> line.path("pool").asText().equals("queued"))
                .singleElement()
                .satisfies(line -> {
                    assertThat(line.path("level").asText()).isEqualTo("INFO");
                    assertThat(line.path("reason").asText()).isEqualTo("queue");
                    assertThat(line.path("message").asText()).startsWith("launched 2 machines");
                    assertThat(line.path("function_request_id").asText()).isNotEmpty();
                });
    }

    @Test
    void metricsComeOutWithTheDimensionsThatTheAlarmsAndTheDashboardName() throws IOException {
        List<JsonNode> lines = log("TriggerFunction");

        assertThat(lines).filteredOn(line -> line.has("Passes")).singleElement().satisfies(line -> {
            assertMetric(line, "Passes", 1, "Stack");
            assertThat(line.path("Stack").asText()).isEqualTo(STACK.name());
        });
        assertThat(lines)
                .filteredOn(line -> line.path("Pool").asText().equals("queued"))
                .singleElement()
                .satisfies(line -> {
                    assertMetric(line, "Target", 2, "Stack", "Pool");
                    assertMetric(line, "Queued", 2, "Stack", "Pool");
                });
    }

    @Test
    void theRuntimeClientPrimesTheFunctionWhichPublishesNothingOfIt() throws IOException {
        List<JsonNode> lines = log("TriggerFunction");

        assertThat(lines.get(0).path("message").asText()).isEqualTo("primed for the snapshot");
        assertThat(lines).noneMatch(line -> line.toString().contains("priming"));
    }

    @Test
    void theStackRefusesToBeDeletedAndGoesOnWorking() throws InterruptedException {
        JsonNode reply = STACK.requestDelete();

        assertThat(reply.path("Status").asText()).isEqualTo("FAILED");
        assertThat(reply.path("Reason").asText())
                .contains("macfleet retire queued --stack shared")
                .contains(new MotoPool(STACK, "queued").machines().get(0).instanceId());
        assertThat(MotoExecution.run(STACK, "{\"pool\": \"queued\", \"dryRun\": true}")
                        .end()
                        .output())
                .contains("planned");
    }

    private static void assertMetric(JsonNode line, String name, double value, String... dimensions) {
        JsonNode directive = line.requiredAt("/_aws/CloudWatchMetrics/0");
        assertThat(directive.path("Namespace").asText()).isEqualTo("macfleet");
        assertThat(directive.path("Metrics").findValuesAsText("Name")).contains(name);
        assertThat(directive.path("Dimensions")).hasSize(1);
        assertThat(directive.at("/Dimensions/0")).extracting(JsonNode::asText).containsExactlyInAnyOrder(dimensions);
        assertThat(line.path(name).asDouble()).isEqualTo(value);
    }

    /** All that a function has printed, which must be JSON, apart from the JVM's notice about JAVA_TOOL_OPTIONS. */
    private static List<JsonNode> log(String function) throws IOException {
        return Files.readAllLines(Sandbox.log(STACK.functionName(function))).stream()
                .filter(line -> !line.startsWith("Picked up JAVA_TOOL_OPTIONS"))
                .map(line -> Json.read(line, JsonNode.class))
                .toList();
    }
}

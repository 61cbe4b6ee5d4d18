package macfleet.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Map;
import macfleet.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sfn.SfnClient;
import software.amazon.awssdk.services.sfn.model.DescribeStateMachineResponse;
import software.amazon.awssdk.services.sfn.model.ExecutionStatus;

/**
 * The states that register a burst's runners, on moto's engine. The stand-in is a GitHub Enterprise Server, which has no
 * rate limit, so no launch reaches these states. They run as a state machine of their own.
 */
class PreregistrationIT extends ConnectorFixture {
    private static final String POOLS = """
            pools:
              actions:
                kind: fleet
                instanceTypes: [m5.large]
                max: 3
                github: {organization: acme, url: "%s", labels: [linux]}
            """;

    @Test
    void eachBatchReachesTheRunnerFunctionWhichStoresEncryptedRunners(@TempDir Path folder) throws Exception {
        startCiSystems(new byte[0]);
        deployAndConnect("burst", folder, POOLS.formatted(gitHub.url()));

        MotoExecution run = MotoExecution.run(statesAfterALaunch(), """
                {"pool": "actions", "launched": {"machines": {"preregister": [["i-1", "i-2"], ["i-3"]]}}}""");

        assertThat(run.end().status()).isEqualTo(ExecutionStatus.SUCCEEDED);
        assertThat(run.taskErrors()).isEmpty();
        assertThat(gitHub.runners).hasSize(3);
        assertThat(stack.connectors().preregistered.all()).containsOnlyKeys("i-1", "i-2", "i-3");
        assertThat(stack.connectors().preregistered.all() + " " + run.history()).doesNotContain(gitHub.secrets);
    }

    /** Returns the ARN of a state machine that has the deployed states from a launch's reply up to "Shrink?". */
    private String statesAfterALaunch() {
        SfnClient stepFunctions = Moto.client(SfnClient.builder());
        DescribeStateMachineResponse deployed =
                stepFunctions.describeStateMachine(request -> request.stateMachineArn(stack.stateMachineArn()));
        String first = "Over the runner rate limit?";
        ObjectNode states = Json.read(deployed.definition(), ObjectNode.class)
                .findParent(first)
                .retain(first, "Preregister runners");
        states.putObject("Shrink?").put("Type", "Succeed");
        return stepFunctions
                .createStateMachine(request -> request.name("after-a-launch")
                        .roleArn(deployed.roleArn())
                        .definition(Json.write(Map.of("StartAt", first, "States", states))))
                .stateMachineArn();
    }
}

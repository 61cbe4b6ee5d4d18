package macfleet.interop;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import software.amazon.awssdk.services.sfn.SfnClient;
import software.amazon.awssdk.services.sfn.model.DescribeExecutionResponse;
import software.amazon.awssdk.services.sfn.model.ExecutionListItem;
import software.amazon.awssdk.services.sfn.model.ExecutionStatus;
import software.amazon.awssdk.services.sfn.model.HistoryEvent;
import software.amazon.awssdk.services.sfn.model.HistoryEventType;
import software.amazon.awssdk.services.sfn.model.StateEnteredEventDetails;

/** An execution that has ended on moto's engine. */
record MotoExecution(DescribeExecutionResponse end, List<HistoryEvent> history) {
    private static final SfnClient STEP_FUNCTIONS = Moto.client(SfnClient.builder());

    /** A step's retries alone can take 90 seconds. */
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    static MotoExecution run(MotoStack stack, String input) throws InterruptedException {
        return run(stack.stateMachineArn(), input);
    }

    static MotoExecution run(String stateMachineArn, String input) throws InterruptedException {
        return await(STEP_FUNCTIONS
                .startExecution(request -> request.stateMachineArn(stateMachineArn)
                        .name(UUID.randomUUID().toString())
                        .input(input))
                .executionArn());
    }

    /** The one execution that the trigger has started for a pool. */
    static MotoExecution triggered(MotoStack stack, String pool) throws InterruptedException {
        return await(
                STEP_FUNCTIONS
                        .listExecutions(request -> request.stateMachineArn(stack.stateMachineArn()))
                        .executions()
                        .stream()
                        .filter(execution -> execution.name().startsWith(pool + "-"))
                        .findFirst()
                        .orElseThrow()
                        .executionArn());
    }

    /** Waits for every execution that the stack has started. */
    static void awaitAll(MotoStack stack) throws InterruptedException {
        for (ExecutionListItem execution : STEP_FUNCTIONS
                .listExecutions(request -> request.stateMachineArn(stack.stateMachineArn()))
                .executions()) {
            DescribeExecutionResponse end = await(execution.executionArn()).end();
            if (end.status() != ExecutionStatus.SUCCEEDED) {
                throw new IllegalStateException(end.name() + " did not succeed: " + end.cause());
            }
        }
    }

    private static MotoExecution await(String arn) throws InterruptedException {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (Instant.now().isBefore(deadline)) {
            DescribeExecutionResponse now = STEP_FUNCTIONS.describeExecution(request -> request.executionArn(arn));
            if (now.status() != ExecutionStatus.RUNNING) {
                return new MotoExecution(
                        now,
                        STEP_FUNCTIONS
                                .getExecutionHistory(request -> request.executionArn(arn))
                                .events());
            }
            Thread.sleep(500);
        }
        throw new IllegalStateException(arn + " has not ended");
    }

    /** The states entered, in order. */
    List<String> path() {
        return history.stream()
                .map(HistoryEvent::stateEnteredEventDetails)
                .filter(Objects::nonNull)
                .map(StateEnteredEventDetails::name)
                .toList();
    }

    /** The error of each try of a task that failed, retried or not. */
    List<String> taskErrors() {
        return history.stream()
                .filter(event -> event.type() == HistoryEventType.TASK_FAILED)
                .map(event -> event.taskFailedEventDetails().error())
                .toList();
    }
}

package macfleet.aws;

import java.util.Optional;
import macfleet.Lists;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudformation.model.Output;

/** What CloudFormation is doing with a stack. A custom resource's request does not say. */
public final class StackStatus {
    private StackStatus() {}

    public static boolean rollingBack(CloudFormationClient cloudFormation, String stack) {
        return Lists.anyMatch(
                cloudFormation
                        .describeStacks(request -> request.stackName(stack))
                        .stacks(),
                found -> found.stackStatusAsString().endsWith("ROLLBACK_IN_PROGRESS"));
    }

    /**
     * The ARN of the key for the stack's secrets. It is empty while a deploy could still roll back to functions that may not use
     * the key. That includes the clean-up phase, from which a nested stack is rolled back if its parent fails.
     */
    public static Optional<String> secretsKey(CloudFormationClient cloudFormation, String stack) {
        return cloudFormation.describeStacks(request -> request.stackName(stack)).stacks().stream()
                // A stack that has refused its deletion goes on running.
                .filter(found -> StringUtils.endsWithAny(found.stackStatusAsString(), "_COMPLETE", "DELETE_FAILED"))
                .flatMap(found -> found.outputs().stream())
                .filter(output -> output.outputKey().equals("SecretsKeyArn"))
                .map(Output::outputValue)
                .findFirst();
    }

    /** Throws an SdkException if the stack has not made the resource yet. */
    public static String physicalId(CloudFormationClient cloudFormation, String stack, String logicalId) {
        return Optional.ofNullable(cloudFormation
                        .describeStackResource(
                                request -> request.stackName(stack).logicalResourceId(logicalId))
                        .stackResourceDetail()
                        .physicalResourceId())
                .orElseThrow(() -> SdkClientException.create("the stack has no " + logicalId + " yet"));
    }
}

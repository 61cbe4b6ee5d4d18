package macfleet.sim.sdk;

import java.util.Map;
import macfleet.Lists;
import macfleet.sim.cloud.LaunchResources;
import macfleet.sim.cloud.SimAccount;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.iam.model.EvaluationResult;
import software.amazon.awssdk.services.iam.model.GetInstanceProfileRequest;
import software.amazon.awssdk.services.iam.model.GetInstanceProfileResponse;
import software.amazon.awssdk.services.iam.model.NoSuchEntityException;
import software.amazon.awssdk.services.iam.model.Role;
import software.amazon.awssdk.services.iam.model.SimulatePrincipalPolicyRequest;
import software.amazon.awssdk.services.iam.model.SimulatePrincipalPolicyResponse;

/** IAM, limited to looking up which role an instance profile has, and what a role allows. */
public final class SimIam implements IamClient {
    private final SimCaller caller;

    public SimIam(SimCaller caller) {
        this.caller = caller;
    }

    @Override
    public GetInstanceProfileResponse getInstanceProfile(GetInstanceProfileRequest request) {
        ModelledParameters.only(request, "InstanceProfileName");
        String name = request.instanceProfileName();
        return caller.call("iam:GetInstanceProfile", () -> {
            caller.authorizeOnce(
                    "iam:GetInstanceProfile", "arn:aws:iam::" + SimAccount.ACCOUNT + ":instance-profile/" + name, null);
            Role role = Lists.first(
                            caller.cloud.resources.profiles.entrySet(),
                            profile -> profile.getKey().equals(name)
                                    || profile.getKey().endsWith("/" + name))
                    .map(profile -> Role.builder()
                            .arn(profile.getValue())
                            .roleId(LaunchResources.roleId(profile.getValue()))
                            .build())
                    .orElseThrow(() -> NoSuchEntityException.builder()
                            .statusCode(404)
                            .message("There is no instance profile " + name)
                            .build());
            return GetInstanceProfileResponse.builder()
                    .instanceProfile(profile -> profile.roles(role))
                    .build();
        });
    }

    @Override
    public SimulatePrincipalPolicyResponse simulatePrincipalPolicy(SimulatePrincipalPolicyRequest request) {
        ModelledParameters.only(request, "PolicySourceArn", "ActionNames", "ResourceArns");
        ModelledParameters.expect(request.resourceArns().size() <= 1, "a simulation for several resources");
        String resource = request.resourceArns().stream().findFirst().orElse("*");
        return caller.call("iam:SimulatePrincipalPolicy", () -> {
            caller.authorize("iam:SimulatePrincipalPolicy", request.policySourceArn(), Map.of());
            return SimulatePrincipalPolicyResponse.builder()
                    .evaluationResults(Lists.map(
                            request.actionNames(),
                            action -> EvaluationResult.builder()
                                    .evalActionName(action)
                                    .evalDecision(
                                            caller.cloud.resources.allows(request.policySourceArn(), action, resource)
                                                    ? "allowed"
                                                    : "implicitDeny")
                                    .build()))
                    .build();
        });
    }

    @Override
    public String serviceName() {
        return SERVICE_NAME;
    }

    @Override
    public void close() {}
}

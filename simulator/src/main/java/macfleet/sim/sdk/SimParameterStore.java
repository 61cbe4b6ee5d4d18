package macfleet.sim.sdk;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import macfleet.Lists;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimSecureStrings;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.services.ssm.model.DeleteParameterRequest;
import software.amazon.awssdk.services.ssm.model.DeleteParameterResponse;
import software.amazon.awssdk.services.ssm.model.DescribeParametersRequest;
import software.amazon.awssdk.services.ssm.model.DescribeParametersResponse;
import software.amazon.awssdk.services.ssm.model.GetParameterRequest;
import software.amazon.awssdk.services.ssm.model.GetParameterResponse;
import software.amazon.awssdk.services.ssm.model.ParameterMetadata;
import software.amazon.awssdk.services.ssm.model.ParameterNotFoundException;
import software.amazon.awssdk.services.ssm.model.ParameterStringFilter;
import software.amazon.awssdk.services.ssm.model.ParameterType;
import software.amazon.awssdk.services.ssm.model.PutParameterRequest;
import software.amazon.awssdk.services.ssm.model.PutParameterResponse;

/** Parameter Store's calls, and those that it makes to KMS in the caller's name. */
record SimParameterStore(SimCaller caller, SimSecureStrings stored) {
    /** The name may end in a version, as in {@code /a/b:1}. */
    GetParameterResponse get(GetParameterRequest request) {
        ModelledParameters.only(request, "Name", "WithDecryption");
        ModelledParameters.expect(
                Boolean.TRUE.equals(request.withDecryption()), "reading a parameter without decrypting it");
        String name = StringUtils.substringBefore(request.name(), ":");
        String selector = StringUtils.substringAfter(request.name(), ":");
        return caller.call("ssm:GetParameter", () -> {
            caller.authorizeOnce("ssm:GetParameter", arn(name), null);
            List<SimSecureStrings.Version> versions = stored.versions(name);
            if (versions.isEmpty()) {
                throw notFound();
            }
            SimSecureStrings.Version version =
                    selector.isEmpty() ? stored.latest(name) : versions.get(Integer.parseInt(selector) - 1);
            useKey("kms:Decrypt", version.key(), name);
            return GetParameterResponse.builder()
                    .parameter(parameter -> parameter.name(name).value(version.value()))
                    .build();
        });
    }

    PutParameterResponse put(PutParameterRequest request) {
        ModelledParameters.only(request, "Name", "Type", "KeyId", "Value", "Overwrite");
        ModelledParameters.expect(
                request.type() == ParameterType.SECURE_STRING && Boolean.TRUE.equals(request.overwrite()),
                "anything but overwriting a SecureString");
        return caller.call("ssm:PutParameter", () -> {
            caller.authorize("ssm:PutParameter", arn(request.name()), Map.of());
            String key = requireNonNullElse(request.keyId(), SimSecureStrings.AWS_MANAGED);
            useKey("kms:Encrypt", key, request.name());
            stored.put(request.name(), request.value(), key);
            return PutParameterResponse.builder().build();
        });
    }

    DeleteParameterResponse delete(DeleteParameterRequest request) {
        ModelledParameters.only(request, "Name");
        return caller.call("ssm:DeleteParameter", () -> {
            caller.authorize("ssm:DeleteParameter", arn(request.name()), Map.of());
            if (!stored.remove(request.name())) {
                throw notFound();
            }
            return DeleteParameterResponse.builder().build();
        });
    }

    DescribeParametersResponse describe(DescribeParametersRequest request) {
        ModelledParameters.only(request, "ParameterFilters", "MaxResults", "NextToken");
        ParameterStringFilter filter = request.parameterFilters().get(0);
        ModelledParameters.expect(
                request.parameterFilters().size() == 1
                        && filter.key().equals("Name")
                        && filter.option().equals("BeginsWith"),
                "any filter but the start of the name");
        return caller.read("ssm:DescribeParameters", () -> {
            List<ParameterMetadata> found = Lists.map(
                    Lists.filter(stored.names(), name -> Lists.anyMatch(filter.values(), name::startsWith)),
                    name -> ParameterMetadata.builder()
                            .name(name)
                            .keyId(stored.latest(name).key())
                            .lastModifiedDate(stored.modified(name))
                            .build());
            Page<ParameterMetadata> page = Page.of(caller.transport, found, request.nextToken(), request.maxResults());
            return DescribeParametersResponse.builder()
                    .parameters(page.items())
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    /** A customer-managed key has the default key policy, which leaves the decision to the caller's own policies. */
    private void useKey(String action, String key, String name) {
        if (!key.equals(SimSecureStrings.AWS_MANAGED)) {
            caller.authorize(
                    action,
                    key,
                    Map.of(
                            "kms:ViaService", List.of("ssm." + SimAccount.REGION + ".amazonaws.com"),
                            "kms:EncryptionContext:PARAMETER_ARN", List.of(arn(name))));
        }
    }

    private static String arn(String name) {
        return SimAccount.arn("ssm", "parameter" + name);
    }

    private static ParameterNotFoundException notFound() {
        return ParameterNotFoundException.builder()
                .writableStackTrace(false)
                .statusCode(400)
                .build();
    }
}

package macfleet.aws;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import macfleet.Lists;
import macfleet.ci.Secrets;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.services.ssm.SsmClient;
import software.amazon.awssdk.services.ssm.model.ParameterNotFoundException;
import software.amazon.awssdk.services.ssm.model.ParameterType;

/** The parameters that hold a stack's {@link Secrets}, with no cache. */
public record SecretStore(SsmClient ssm, String stack) {
    /** A parameter, the name of the secret in it, and the KMS key and time of its latest version. */
    public record Stored(String parameter, String name, String key, Instant modified) {}

    /** A secret by its name, from its present parameter or else its former one. */
    public Optional<String> get(String name) {
        return read(Secrets.parameter(stack, name)).or(() -> read(Secrets.formerParameter(stack, name)));
    }

    public Optional<String> read(String parameter) {
        try {
            return Optional.of(
                    ssm.getParameter(request -> request.name(parameter).withDecryption(true))
                            .parameter()
                            .value());
        } catch (ParameterNotFoundException e) {
            return Optional.empty();
        }
    }

    public void write(String parameter, String value, String key) {
        ssm.putParameter(request -> request.name(parameter)
                .type(ParameterType.SECURE_STRING)
                .keyId(key)
                .value(value)
                .overwrite(true));
    }

    /** Deletes every version. */
    public void delete(String parameter) {
        ssm.deleteParameter(request -> request.name(parameter));
    }

    /** The parameters that have their former name, or another key than the stack's. Nothing is decrypted. */
    public List<Stored> notMoved(String key) {
        return Lists.filter(
                list(),
                stored -> !stored.key().equals(key)
                        || !stored.parameter().equals(Secrets.parameter(stack, stored.name())));
    }

    /** Nothing is decrypted. */
    public List<Stored> list() {
        String path = Secrets.formerParameter(stack, "");
        return ssm
                .describeParametersPaginator(request -> request.maxResults(50)
                        .parameterFilters(filter ->
                                filter.key("Name").option("BeginsWith").values(path)))
                .stream()
                .flatMap(page -> page.parameters().stream())
                .map(found -> new Stored(
                        found.name(),
                        StringUtils.removeStart(
                                StringUtils.removeStart(found.name(), Secrets.parameter(stack, "")), path),
                        String.valueOf(found.keyId()),
                        found.lastModifiedDate()))
                .filter(stored ->
                        StringUtils.startsWithAny(stored.name(), Secrets.credentials(""), Secrets.webhook("")))
                .toList();
    }
}

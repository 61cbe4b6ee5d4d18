package macfleet.behaviour;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import macfleet.BadInput;
import macfleet.sim.ci.SimJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stack's machines may pull from the ECR repositories that the config names, and from no other. */
class EcrImagesTest extends ConnectorStackTest {
    private static final String REGISTRY = "111122223333.dkr.ecr.eu-west-1.amazonaws.com/";
    private static final String ARN = "arn:aws:ecr:eu-west-1:111122223333:repository/";

    private final Predicate<String> mayPull = this::mayPullFrom;

    private static String settings(String pool, String images) {
        return "instanceTypes: mac2-m2.metal, max: 1, " + connector("github", pool) + ", vms: {images: {" + images
                + "}}";
    }

    private static String config(String image) {
        return mac(settings("ios", "xcode: '" + image + "'"));
    }

    private boolean mayPullFrom(String repository) {
        return stack.deployments.machineRole().allows("ecr:BatchGetImage", repository, Map.of());
    }

    private boolean mayLogIn() {
        return stack.deployments.machineRole().allows("ecr:GetAuthorizationToken", "*", Map.of());
    }

    @Test
    void jobsRunInImagesFromTwoRepositories() {
        start(mac(settings("ios", "new: '" + REGISTRY + "ci/xcode:26', old: '" + REGISTRY + "legacy:16'")));
        SimJob first = ci.submit(ofHours(1), job -> ci.askForImage(job, "new"));
        SimJob second = ci.submit(ofHours(1), job -> ci.askForImage(job, "old"));

        runUntil(() -> ci.running() == 2, ofMinutes(30));

        assertThat(first.image()).isEqualTo(REGISTRY + "ci/xcode:26");
        assertThat(second.image()).isEqualTo(REGISTRY + "legacy:16");
        assertThat(alertTexts()).isEmpty();
    }

    @Test
    void theRightsComeAndGoWithTheConfig() {
        String elsewhere = config("ghcr.io/example/xcode:26");
        deploy(elsewhere);
        assertThat(mayLogIn()).isFalse();
        assertThat(mayPull).rejects(ARN + "xcode");

        stack.deployments.deploy(config(REGISTRY + "xcode@sha256:" + "0".repeat(64)));
        assertThat(mayLogIn()).isTrue();
        assertThat(mayPull).accepts(ARN + "xcode").rejects(ARN + "xcode-2", ARN + "xcode/other");

        stack.deployments.deployAndRollBack(
                config(REGISTRY + "other:1"), () -> assertThat(mayPull).accepts(ARN + "other"));
        assertThat(mayPull).accepts(ARN + "xcode").rejects(ARN + "other");

        stack.deployments.deploy(elsewhere);
        assertThat(mayLogIn()).isFalse();
        assertThat(mayPull).rejects(ARN + "xcode");
    }

    @ParameterizedTest
    @CsvSource({
        "dkr-ecr.us-west-2.on.aws, aws:ecr:us-west-2",
        "dkr.ecr-fips.us-gov-west-1.amazonaws.com, aws-us-gov:ecr:us-gov-west-1",
        "dkr.ecr.cn-north-1.amazonaws.com.cn, aws-cn:ecr:cn-north-1"
    })
    void everyKindOfEndpointNamesItsRepository(String host, String place) {
        deploy(config("111122223333." + host + "/xcode:26"));

        assertThat(mayPull).accepts("arn:" + place + ":111122223333:repository/xcode");
    }

    @Test
    void moreRepositoriesThanCloudFormationCanBeToldOfFailTheDeploy() {
        deploy(config(REGISTRY + "xcode:26"));
        String images = IntStream.range(0, 10)
                .mapToObj(index -> "v" + index + ": '" + REGISTRY + "%1$s" + "x".repeat(150) + index + ":1'")
                .collect(joining(", "));
        String tooMany = mac(settings("ios", images.formatted("a"))) + "  more: {kind: mac, "
                + settings("more", images.formatted("b").replace("v", "w")) + "}\n";

        assertThatThrownBy(() -> stack.deployments.deploy(tooMany))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("20 ECR repositories");
        assertThat(mayPull).accepts(ARN + "xcode");
    }

    @Test
    void aNewMacCanFallBackToAnImageInTheRepositoryThatTheConfigHasLeft() {
        start(config(REGISTRY + "xcode-16:1"));
        job(ofMinutes(5));
        runUntil(() -> ci.started() == 1, ofMinutes(30));
        minutes(10);
        execute("{'pool': 'ios', 'replace': '" + launched.get(0).id + "'}");
        runUntil(() -> machines().isEmpty(), ofMinutes(30));
        ci.agents().registry.missing.add(REGISTRY + "xcode-26:1");
        deploy(config(REGISTRY + "xcode-26:1"));

        SimJob job = job(ofMinutes(5));
        runUntil(() -> job.image().equals(REGISTRY + "xcode-16:1"), ofHours(3));

        ci.agents().registry.missing.clear();
        hours(1);
        deploy(config(REGISTRY + "xcode-26:2"));
        assertThat(mayPull).accepts(ARN + "xcode-26").rejects(ARN + "xcode-16");
    }
}

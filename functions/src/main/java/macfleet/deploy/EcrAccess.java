package macfleet.deploy;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import macfleet.BadInput;
import macfleet.config.PoolSettings;
import software.amazon.awssdk.regions.PartitionMetadata;
import software.amazon.awssdk.regions.Region;

/** The resources of the policy that lets the stack's machines pull their VM images from ECR. */
public final class EcrAccess {
    /** An image in one of the registries that {@code agent/pull} logs in to. */
    private static final Pattern IMAGE =
            Pattern.compile("(?<account>\\d{12})\\.dkr[.-]ecr(-fips)?\\.(?<region>[a-z0-9-]+)"
                    + "\\.(amazonaws\\.com(\\.cn)?|on\\.aws)/(?<name>[^:@]+)[:@].+");

    /** A statement must name a resource, and a template's conditions cannot read an attribute. */
    private static final String NO_ACCOUNT = "000000000000";

    /** CloudFormation takes a reply of 4,096 bytes at most. */
    private static final int LONGEST_LIST = 3_000;

    private EcrAccess() {}

    /** The custom resource's attributes. Throws {@link BadInput} if they would not fit in its reply. */
    public static Map<String, String> attributes(List<PoolSettings> pools, String stackRegion) {
        List<String> repositories = pools.stream()
                .flatMap(pool -> pool.demand().vms().stream())
                .flatMap(vms -> vms.images().stream())
                .map(image -> IMAGE.matcher(image.reference()))
                .filter(Matcher::matches)
                .map(image -> arn(image.group("region"), image.group("account"), image.group("name")))
                .distinct()
                .sorted()
                .toList();
        if (repositories.isEmpty()) {
            String none = arn(stackRegion, NO_ACCOUNT, "none");
            return Map.of("LoginResource", none, "Repositories", none);
        }
        String list = String.join(",", repositories);
        if (list.length() > LONGEST_LIST) {
            throw new BadInput("config/pools.yaml: vms.images name " + repositories.size()
                    + " ECR repositories, whose ARNs take " + list.length() + " characters, and a stack has room for "
                    + LONGEST_LIST + ". Keep the images as tags of fewer repositories.");
        }
        return Map.of("LoginResource", "*", "Repositories", list);
    }

    private static String arn(String region, String account, String name) {
        return "arn:%s:ecr:%s:%s:repository/%s"
                .formatted(PartitionMetadata.of(Region.of(region)).id(), region, account, name);
    }
}

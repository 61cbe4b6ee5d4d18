package macfleet.aws;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import macfleet.BadInput;
import macfleet.Lists;
import macfleet.config.FleetSettings;
import macfleet.config.MacSettings;
import macfleet.config.PoolSettings;
import macfleet.model.Tags;
import macfleet.state.LaunchSpec;
import macfleet.state.Placement;
import macfleet.state.Preflight;
import macfleet.state.TemplateVersion;
import macfleet.store.Deployment;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.CapacityReservationPreference;
import software.amazon.awssdk.services.ec2.model.CapacityReservationTargetResponse;
import software.amazon.awssdk.services.ec2.model.Image;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateCapacityReservationSpecificationResponse;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateIamInstanceProfileSpecification;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateVersion;
import software.amazon.awssdk.services.ec2.model.ResourceType;
import software.amazon.awssdk.services.ec2.model.ResponseLaunchTemplateData;
import software.amazon.awssdk.services.ec2.model.Subnet;

/**
 * Looks up a pool's launch template, image and subnets, and checks them against its instance types. Pools mostly share
 * those, so each answer from EC2 is cached. Make a new resolver for each pass.
 */
public final class LaunchSpecResolver {

    /** The most that EC2 allows on an instance. */
    private static final int MAX_TAGS = 50;

    private static final Pattern TEMPLATE_ID = Pattern.compile("lt-[0-9a-f]+");

    private final Ec2Client ec2;
    private final Map<List<?>, List<?>> answers = new HashMap<>();

    public LaunchSpecResolver(Ec2Client ec2) {
        this.ec2 = ec2;
    }

    /** Returns a launch spec or a problem. Throws if EC2 gave no clear response. */
    public Preflight check(
            String stackName, PoolSettings pool, Deployment deployment, InstanceTypeCatalog catalog, Instant now) {
        try {
            return new Preflight(now, deployment.revision(), resolve(stackName, pool, deployment, catalog), null);
        } catch (BadInput e) {
            return new Preflight(now, deployment.revision(), null, e.getMessage());
        }
    }

    /** The host resource group that the pool or its launch template names. */
    public Optional<String> hostGroup(PoolSettings pool, Deployment.Stack stack) {
        if (pool.launchTemplate() == null
                || pool.mac().filter(mac -> mac.hostResourceGroup() == null).isEmpty()) {
            return pool.mac().map(MacSettings::hostResourceGroup);
        }
        return Optional.ofNullable(hostGroup(pool, template(pool, stack, false).launchTemplateData()));
    }

    private LaunchSpec resolve(
            String stackName, PoolSettings pool, Deployment deployment, InstanceTypeCatalog catalog) {
        Deployment.Stack stack = deployment.stack();
        LaunchTemplateVersion template = template(pool, stack);
        String name = name(template);
        Image image = image(pool, template);
        TemplateVersion.Overrides overrides = TemplateOverrides.of(pool, template.launchTemplateData(), image);
        ResponseLaunchTemplateData data = TemplateOverrides.apply(template.launchTemplateData(), overrides);
        TemplateConflicts.check(pool, data, name);
        List<Subnet> described = subnets(pool.subnets().isEmpty() ? stack.subnets() : pool.subnets());
        checkSecurityGroups(pool.securityGroups(), described);
        List<LaunchSpec.Subnet> subnets = withRoom(described, data);
        List<Placement> placements = placements(pool, subnets, catalog);
        checkArchitecture(pool, placements, image, template, catalog);
        String group = hostGroup(pool, data);
        if (group != null && !stack.hostGroups()) {
            throw new BadInput(
                    "the pool launches through a host resource group; deploy with AllowHostResourceGroups=true");
        }
        LaunchTemplateCapacityReservationSpecificationResponse reserved = data.capacityReservationSpecification();
        String tenancy = data.placement() == null ? null : data.placement().tenancyAsString();
        return new LaunchSpec(
                new TemplateVersion(
                        template.launchTemplateId(),
                        template.versionNumber(),
                        overrides,
                        MetadataOptions.of(pool, data),
                        pool.securityGroups(),
                        nameTag(pool, data, stackName),
                        null),
                placements,
                requireNonNullElse(image.platformDetails(), "Linux/UNIX"),
                requireNonNullElse(tenancy, "default"),
                group,
                reservations(pool, reserved),
                reserved != null && reserved.capacityReservationPreference() == CapacityReservationPreference.NONE,
                profileName(data.iamInstanceProfile()),
                Lists.filter(
                        subnets,
                        subnet -> Lists.anyMatch(
                                placements, placement -> placement.zone().equals(subnet.zone()))),
                Volumes.devicesToDelete(data, image),
                image.imageId(),
                new OwnReservations(ec2)
                        .of(pool, reservations(pool, reserved), deployment.pools(), template.createdBy()));
    }

    Image image(PoolSettings pool, LaunchTemplateVersion template) {
        String id = pool.image() != null
                ? pool.image()
                : template.launchTemplateData().imageId();
        if (id == null) {
            throw new BadInput(name(template) + " has no image; give it an ImageId, or give the pool an image");
        }
        return asking(
                        "image " + id,
                        () -> once(
                                List.of("image", id),
                                () -> ec2.describeImages(request -> request.imageIds(id))
                                        .images()))
                .stream()
                .findFirst()
                .orElseThrow(() -> new BadInput("image " + id + " of " + imageSource(pool, template)
                        + " does not exist or is not shared with this account; name another"));
    }

    private static String imageSource(PoolSettings pool, LaunchTemplateVersion template) {
        return pool.image() != null ? "pool " + pool.name() : name(template);
    }

    private static String name(LaunchTemplateVersion template) {
        return "launch template " + template.launchTemplateName() + " version " + template.versionNumber();
    }

    /**
     * The pool's launch template, with any {@code resolve:ssm} image resolved to its AMI, unless the pool sets
     * {@code image}.
     */
    LaunchTemplateVersion template(PoolSettings pool, Deployment.Stack stack) {
        return template(pool, stack, pool.image() == null);
    }

    LaunchTemplateVersion template(PoolSettings pool, Deployment.Stack stack, boolean resolveImage) {
        return template(ref(pool, stack), resolveImage);
    }

    static PoolSettings.TemplateRef ref(PoolSettings pool, Deployment.Stack stack) {
        TemplateVersion own = stack.template(pool);
        return requireNonNullElse(
                pool.launchTemplate(), new PoolSettings.TemplateRef(own.id(), Long.toString(own.number())));
    }

    LaunchTemplateVersion template(PoolSettings.TemplateRef ref, boolean resolveImage) {
        boolean byId = TEMPLATE_ID.matcher(ref.idOrName()).matches();
        String name = "launch template " + ref.idOrName() + " version " + ref.version();
        return asking(
                        name,
                        () -> once(
                                List.of("template", ref, resolveImage),
                                () -> ec2.describeLaunchTemplateVersions(
                                                request -> request.launchTemplateId(byId ? ref.idOrName() : null)
                                                        .launchTemplateName(byId ? null : ref.idOrName())
                                                        .versions(ref.version())
                                                        .resolveAlias(resolveImage))
                                        .launchTemplateVersions()))
                .stream()
                .findFirst()
                .orElseThrow(() -> new BadInput(name + " does not exist; correct launchTemplate"));
    }

    private List<Subnet> subnets(List<String> ids) {
        return asking(
                        "subnets " + ids,
                        () -> once(
                                List.of("subnets", ids),
                                () -> ec2.describeSubnetsPaginator(request -> request.subnetIds(ids))
                                        .subnets()))
                .stream()
                .sorted(comparingInt(subnet -> ids.indexOf(subnet.subnetId())))
                .toList();
    }

    /**
     * Uses GetSecurityGroupsForVpc. Unlike DescribeSecurityGroups, it counts a group of another VPC that is associated
     * with the subnets' VPC.
     */
    private void checkSecurityGroups(List<String> ids, List<Subnet> subnets) {
        if (ids.isEmpty()) {
            return;
        }
        for (String vpc : subnets.stream().map(Subnet::vpcId).distinct().toList()) {
            List<String> missing = new ArrayList<>(ids);
            asking(
                            "security groups " + ids,
                            () -> once(
                                    List.of("groups", vpc, ids),
                                    () -> ec2.getSecurityGroupsForVpcPaginator(request ->
                                                    request.vpcId(vpc).filters(Ec2Inventory.filter("group-id", ids)))
                                            .securityGroupForVpcs()))
                    .forEach(group -> missing.remove(group.groupId()));
            if (!missing.isEmpty()) {
                throw new BadInput("the VPC of the pool's subnets, " + vpc + ", has no security group "
                        + String.join(" or ", missing) + "; correct securityGroups");
            }
        }
    }

    /** Null if the pool or its template has a {@code Name}, or leaves no room for one. */
    private static @Nullable String nameTag(PoolSettings pool, ResponseLaunchTemplateData data, String stackName) {
        Set<String> keys = new HashSet<>(pool.tags().keySet());
        keys.addAll(List.of(Tags.POOL, Tags.PURCHASE, Tags.TEMPLATE));
        Lists.filter(data.tagSpecifications(), tags -> tags.resourceType() == ResourceType.INSTANCE)
                .forEach(tags -> tags.tags().forEach(tag -> keys.add(tag.key())));
        return keys.contains(Tags.NAME) || keys.size() >= MAX_TAGS ? null : stackName + "-" + pool.name();
    }

    private static List<LaunchSpec.Subnet> withRoom(List<Subnet> subnets, ResponseLaunchTemplateData data) {
        int addressesEach = Math.max(
                1,
                data.networkInterfaces().stream()
                        .mapToInt(each -> 1 + requireNonNullElse(each.secondaryPrivateIpAddressCount(), 0))
                        .sum());
        return Lists.map(
                subnets,
                subnet -> new LaunchSpec.Subnet(
                        subnet.subnetId(), subnet.availabilityZone(), room(subnet, addressesEach)));
    }

    /** How many more machines fit in a subnet. EC2 counts free IPv4 addresses, so it reports 0 for an IPv6-only subnet, which is never full. */
    private static int room(Subnet subnet, int addressesEach) {
        return subnet.availableIpAddressCount() == null || Boolean.TRUE.equals(subnet.ipv6Native())
                ? LaunchSpec.Subnet.UNLIMITED
                : subnet.availableIpAddressCount() / addressesEach;
    }

    /** One placement for each type and zone that EC2 offers. */
    private static List<Placement> placements(
            PoolSettings pool, List<LaunchSpec.Subnet> subnets, InstanceTypeCatalog catalog) {
        Map<String, String> subnetByZone = new LinkedHashMap<>();
        subnets.forEach(subnet -> subnetByZone.putIfAbsent(subnet.zone(), subnet.id()));
        Map<String, Set<String>> offered = catalog.zones(pool.typeNames());
        List<Placement> placements = new ArrayList<>();
        for (String type : pool.typeNames()) {
            subnetByZone.forEach((zone, subnet) -> {
                if (offered.getOrDefault(type, Set.of()).contains(zone)) {
                    placements.add(new Placement(type, zone, subnet));
                }
            });
        }
        if (placements.isEmpty()) {
            Set<String> elsewhere =
                    offered.values().stream().flatMap(Set::stream).collect(toCollection(TreeSet::new));
            throw new BadInput("none of " + pool.typeNames() + " is offered in " + subnetByZone.keySet() + "; "
                    + (elsewhere.isEmpty()
                            ? "list a type that this Region offers"
                            : "add a subnet in one of " + elsewhere));
        }
        return List.copyOf(placements);
    }

    private static void checkArchitecture(
            PoolSettings pool,
            List<Placement> placements,
            Image image,
            LaunchTemplateVersion template,
            InstanceTypeCatalog catalog) {
        catalog.architectures(
                        placements.stream().map(Placement::type).distinct().toList())
                .forEach((type, runs) -> {
                    if (!runs.contains(image.architectureAsString())) {
                        throw new BadInput("image " + image.imageId() + " of " + imageSource(pool, template) + " is "
                                + image.architectureAsString()
                                + ", but " + type + " runs " + String.join(" or ", runs)
                                + "; take that type out of " + pool.name() + " or use another image");
                    }
                });
    }

    private static @Nullable String hostGroup(PoolSettings pool, ResponseLaunchTemplateData data) {
        String ofTemplate = data.placement() == null ? null : data.placement().hostResourceGroupArn();
        return pool.mac()
                .map(mac -> mac.hostResourceGroup() != null ? mac.hostResourceGroup() : ofTemplate)
                .orElse(null);
    }

    private static FleetSettings.Reservations reservations(
            PoolSettings pool, @Nullable LaunchTemplateCapacityReservationSpecificationResponse reserved) {
        FleetSettings.Reservations ofPool =
                pool.fleet().map(FleetSettings::reservations).orElse(FleetSettings.Reservations.ANY_OPEN);
        if (ofPool.limited() || reserved == null || reserved.capacityReservationTarget() == null) {
            return ofPool;
        }
        CapacityReservationTargetResponse target = reserved.capacityReservationTarget();
        return new FleetSettings.Reservations(
                Stream.ofNullable(target.capacityReservationId()).toList(),
                target.capacityReservationResourceGroupArn());
    }

    static @Nullable String profileName(@Nullable LaunchTemplateIamInstanceProfileSpecification profile) {
        if (profile == null) {
            return null;
        }
        return profile.arn() == null ? profile.name() : InstanceRoles.profileName(profile.arn());
    }

    /** Turns EC2's refusal to describe what the user named, such as a deleted subnet, into BadInput. Throttling is thrown as it is. */
    private static <T> T asking(String what, Supplier<T> call) {
        try {
            return call.get();
        } catch (SdkException e) {
            if (AwsErrorKind.of(e) == AwsErrorKind.UNCLEAR) {
                throw e;
            }
            throw new BadInput(what + " cannot be used (" + AwsErrorKind.describe(e)
                    + "); create it, or correct the pool's settings");
        }
    }

    @SuppressWarnings("unchecked") // A question's first word fixes the type of its answer.
    private <T> List<T> once(List<?> question, Supplier<Iterable<T>> call) {
        return (List<T>) answers.computeIfAbsent(
                question,
                key -> StreamSupport.stream(call.get().spliterator(), false).toList());
    }
}

package macfleet.sim.sdk;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.model.Tags;
import macfleet.sim.cloud.LaunchResources;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimImage;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.cloud.SimPrices;
import macfleet.sim.cloud.SimReservation;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.CapacityReservation;
import software.amazon.awssdk.services.ec2.model.CapacityReservationGroup;
import software.amazon.awssdk.services.ec2.model.DescribeCapacityReservationsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeCapacityReservationsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeHostsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeHostsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeImagesRequest;
import software.amazon.awssdk.services.ec2.model.DescribeImagesResponse;
import software.amazon.awssdk.services.ec2.model.DescribeInstanceStatusRequest;
import software.amazon.awssdk.services.ec2.model.DescribeInstanceStatusResponse;
import software.amazon.awssdk.services.ec2.model.DescribeInstanceTypeOfferingsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeInstanceTypeOfferingsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeInstanceTypesRequest;
import software.amazon.awssdk.services.ec2.model.DescribeInstanceTypesResponse;
import software.amazon.awssdk.services.ec2.model.DescribeInstancesRequest;
import software.amazon.awssdk.services.ec2.model.DescribeInstancesResponse;
import software.amazon.awssdk.services.ec2.model.DescribeLaunchTemplateVersionsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeLaunchTemplateVersionsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeNatGatewaysRequest;
import software.amazon.awssdk.services.ec2.model.DescribeNatGatewaysResponse;
import software.amazon.awssdk.services.ec2.model.DescribeRouteTablesRequest;
import software.amazon.awssdk.services.ec2.model.DescribeRouteTablesResponse;
import software.amazon.awssdk.services.ec2.model.DescribeSecurityGroupsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeSecurityGroupsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeSnapshotsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeSnapshotsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeSpotPriceHistoryRequest;
import software.amazon.awssdk.services.ec2.model.DescribeSpotPriceHistoryResponse;
import software.amazon.awssdk.services.ec2.model.DescribeSubnetsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeSubnetsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeVpcEndpointsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeVpcEndpointsResponse;
import software.amazon.awssdk.services.ec2.model.Filter;
import software.amazon.awssdk.services.ec2.model.GetEbsDefaultKmsKeyIdRequest;
import software.amazon.awssdk.services.ec2.model.GetEbsDefaultKmsKeyIdResponse;
import software.amazon.awssdk.services.ec2.model.GetEbsEncryptionByDefaultRequest;
import software.amazon.awssdk.services.ec2.model.GetEbsEncryptionByDefaultResponse;
import software.amazon.awssdk.services.ec2.model.GetGroupsForCapacityReservationRequest;
import software.amazon.awssdk.services.ec2.model.GetGroupsForCapacityReservationResponse;
import software.amazon.awssdk.services.ec2.model.GetSecurityGroupsForVpcRequest;
import software.amazon.awssdk.services.ec2.model.GetSecurityGroupsForVpcResponse;
import software.amazon.awssdk.services.ec2.model.Host;
import software.amazon.awssdk.services.ec2.model.Image;
import software.amazon.awssdk.services.ec2.model.Instance;
import software.amazon.awssdk.services.ec2.model.InstanceStatus;
import software.amazon.awssdk.services.ec2.model.InstanceTypeInfo;
import software.amazon.awssdk.services.ec2.model.InstanceTypeOffering;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateVersion;
import software.amazon.awssdk.services.ec2.model.LocationType;
import software.amazon.awssdk.services.ec2.model.NatGateway;
import software.amazon.awssdk.services.ec2.model.Reservation;
import software.amazon.awssdk.services.ec2.model.ResponseLaunchTemplateData;
import software.amazon.awssdk.services.ec2.model.Route;
import software.amazon.awssdk.services.ec2.model.RouteTable;
import software.amazon.awssdk.services.ec2.model.RouteTableAssociation;
import software.amazon.awssdk.services.ec2.model.SecurityGroupForVpc;
import software.amazon.awssdk.services.ec2.model.Snapshot;
import software.amazon.awssdk.services.ec2.model.SpotPrice;
import software.amazon.awssdk.services.ec2.model.Subnet;
import software.amazon.awssdk.services.ec2.model.SummaryStatus;
import software.amazon.awssdk.services.ec2.model.Tag;
import software.amazon.awssdk.services.ec2.model.VpcEndpoint;

/** EC2's Describe calls. Those of hosts, instances and reservations may lag. */
abstract class Ec2Reads implements Ec2Client {
    final SimCaller caller;
    final SimAccount cloud;
    final SimTransport transport;

    Ec2Reads(SimCaller caller) {
        this.caller = caller;
        this.cloud = caller.cloud;
        this.transport = caller.transport;
    }

    @Override
    public DescribeHostsResponse describeHosts(DescribeHostsRequest request) {
        ModelledParameters.only(request, "MaxResults", "NextToken");
        return caller.read("ec2:DescribeHosts", () -> {
            Instant time = transport.readTime();
            Page<Host> page = Page.of(
                    transport,
                    cloud.hosts.listed(),
                    request.nextToken(),
                    size(request.maxResults(), 500),
                    host -> host.asOf(time));
            return DescribeHostsResponse.builder()
                    .hosts(page.items())
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    @Override
    public DescribeInstancesResponse describeInstances(DescribeInstancesRequest request) {
        ModelledParameters.only(request, "Filters", "MaxResults", "NextToken");
        Predicate<Instance> wanted = instanceFilter(request.filters());
        return caller.read("ec2:DescribeInstances", () -> {
            Instant time = transport.readTime();
            Page<Instance> page = Page.of(
                    transport,
                    cloud.instances.listed(),
                    request.nextToken(),
                    size(request.maxResults(), 1000),
                    each -> {
                        Instance instance = each.asOf(time);
                        return instance != null && wanted.test(instance) ? instance : null;
                    });
            return DescribeInstancesResponse.builder()
                    .reservations(Reservation.builder().instances(page.items()).build())
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    @Override
    public DescribeInstanceStatusResponse describeInstanceStatus(DescribeInstanceStatusRequest request) {
        if (request.hasFilters()) {
            return scheduledEvents(request);
        }
        ModelledParameters.only(request, "InstanceIds");
        return caller.read("ec2:DescribeInstanceStatus", () -> {
            ModelledParameters.atMost(100, request.instanceIds(), "instance ids");
            return DescribeInstanceStatusResponse.builder()
                    .instanceStatuses(request.instanceIds().stream()
                            .map(this::instance)
                            .filter(SimInstance::running)
                            .map(this::status)
                            .toList())
                    .build();
        });
    }

    @Override
    public DescribeCapacityReservationsResponse describeCapacityReservations(
            DescribeCapacityReservationsRequest request) {
        ModelledParameters.only(request, "Filters", "MaxResults", "NextToken");
        ModelledParameters.expect(
                values(request.filters(), "state").equals(List.of("active")), "listing inactive reservations");
        return caller.read("ec2:DescribeCapacityReservations", () -> {
            Page<SimReservation> page =
                    Page.of(transport, cloud.reservations, request.nextToken(), size(request.maxResults(), 1000));
            return DescribeCapacityReservationsResponse.builder()
                    .capacityReservations(Lists.map(
                            page.items(),
                            each -> CapacityReservation.builder()
                                    .capacityReservationId(each.id)
                                    .ownerId(each.ownerId)
                                    .instanceType(each.type)
                                    .availabilityZone(each.zone)
                                    .instancePlatform(each.platform)
                                    .tenancy("default")
                                    .instanceMatchCriteria(each.open ? "open" : "targeted")
                                    .totalInstanceCount(each.total)
                                    .availableInstanceCount(each.total - each.used)
                                    .build()))
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    @Override
    public GetGroupsForCapacityReservationResponse getGroupsForCapacityReservation(
            GetGroupsForCapacityReservationRequest request) {
        ModelledParameters.only(request, "CapacityReservationId", "NextToken");
        return caller.read("ec2:GetGroupsForCapacityReservation", () -> {
            SimReservation reservation = Lists.first(
                            cloud.reservations, each -> each.id.equals(request.capacityReservationId()))
                    .orElseThrow(() -> SimAccount.error(
                            "InvalidCapacityReservationId.NotFound",
                            request.capacityReservationId() + " was not found"));
            return GetGroupsForCapacityReservationResponse.builder()
                    .capacityReservationGroups(Stream.ofNullable(reservation.group)
                            .map(arn -> CapacityReservationGroup.builder()
                                    .groupArn(arn)
                                    .build())
                            .toList())
                    .build();
        });
    }

    @Override
    public DescribeLaunchTemplateVersionsResponse describeLaunchTemplateVersions(
            DescribeLaunchTemplateVersionsRequest request) {
        ModelledParameters.only(
                request, "LaunchTemplateId", "LaunchTemplateName", "Versions", "ResolveAlias", "NextToken");
        if (request.versions().isEmpty()) {
            return everyVersion(request);
        }
        ModelledParameters.expect(request.versions().size() == 1, "describing several versions");
        return caller.read("ec2:DescribeLaunchTemplateVersions", () -> {
            LaunchTemplateVersion version = cloud.resources.template(
                    requireNonNullElse(request.launchTemplateId(), request.launchTemplateName()),
                    request.versions().get(0));
            ResponseLaunchTemplateData data = version.launchTemplateData();
            if (Boolean.TRUE.equals(request.resolveAlias())
                    && data.imageId() != null
                    && LaunchResources.parameter(data.imageId()).isPresent()) {
                String image = new LaunchAuthorization(caller).image(data).id();
                version = version.toBuilder()
                        .launchTemplateData(data.toBuilder().imageId(image).build())
                        .build();
            }
            return DescribeLaunchTemplateVersionsResponse.builder()
                    .launchTemplateVersions(version)
                    .build();
        });
    }

    @Override
    public DescribeImagesResponse describeImages(DescribeImagesRequest request) {
        ModelledParameters.only(request, "ImageIds");
        return caller.read(
                "ec2:DescribeImages",
                () -> DescribeImagesResponse.builder()
                        .images(request.imageIds().stream()
                                .map(cloud.resources::image)
                                .map(image -> Image.builder()
                                        .imageId(image.id())
                                        .name(cloud.resources.imageNames.getOrDefault(image.id(), "ci-image"))
                                        .architecture(image.architecture())
                                        .platformDetails(SimImage.PLATFORM)
                                        .rootDeviceName(image.rootDevice())
                                        .blockDeviceMappings(image.mappings())
                                        .build())
                                .toList())
                        .build());
    }

    @Override
    public DescribeSnapshotsResponse describeSnapshots(DescribeSnapshotsRequest request) {
        ModelledParameters.only(request, "Filters", "OwnerIds");
        ModelledParameters.expect(List.of("self").containsAll(request.ownerIds()), "another account's snapshots");
        List<String> ids = values(request.filters(), "snapshot-id");
        return caller.read(
                "ec2:DescribeSnapshots",
                () -> DescribeSnapshotsResponse.builder()
                        .snapshots(Lists.map(
                                Lists.filter(cloud.resources.images.values(), image -> ids.contains(image.snapshot())),
                                image -> Snapshot.builder()
                                        .snapshotId(image.snapshot())
                                        .kmsKeyId(image.kmsKey())
                                        .build()))
                        .build());
    }

    @Override
    public GetEbsDefaultKmsKeyIdResponse getEbsDefaultKmsKeyId(GetEbsDefaultKmsKeyIdRequest request) {
        ModelledParameters.only(request);
        return caller.read(
                "ec2:GetEbsDefaultKmsKeyId",
                () -> GetEbsDefaultKmsKeyIdResponse.builder()
                        .kmsKeyId(cloud.resources.keys.ebsDefault)
                        .build());
    }

    @Override
    public GetEbsEncryptionByDefaultResponse getEbsEncryptionByDefault(GetEbsEncryptionByDefaultRequest request) {
        ModelledParameters.only(request);
        return caller.read(
                "ec2:GetEbsEncryptionByDefault",
                () -> GetEbsEncryptionByDefaultResponse.builder()
                        .ebsEncryptionByDefault(cloud.resources.keys.encryptionByDefault)
                        .build());
    }

    @Override
    public DescribeSubnetsResponse describeSubnets(DescribeSubnetsRequest request) {
        ModelledParameters.only(request, "SubnetIds");
        return caller.read(
                "ec2:DescribeSubnets",
                () -> DescribeSubnetsResponse.builder()
                        .subnets(request.subnetIds().stream()
                                .sorted(Comparator.reverseOrder())
                                .map(id -> Subnet.builder()
                                        .subnetId(id)
                                        .vpcId(SimAccount.VPC)
                                        .availabilityZone(cloud.resources.zone(id))
                                        .availableIpAddressCount(cloud.resources.freeAddresses(id))
                                        .build())
                                .toList())
                        .build());
    }

    /** Each subnet has a route table of its own. */
    @Override
    public DescribeRouteTablesResponse describeRouteTables(DescribeRouteTablesRequest request) {
        ModelledParameters.only(request, "Filters");
        ModelledParameters.expect(values(request.filters(), "vpc-id").equals(List.of(SimAccount.VPC)), "a second VPC");
        Route out = Route.builder()
                .destinationCidrBlock("0.0.0.0/0")
                .natGatewayId("nat-1")
                .state("active")
                .build();
        return caller.read(
                "ec2:DescribeRouteTables",
                () -> DescribeRouteTablesResponse.builder()
                        .routeTables(Lists.map(
                                cloud.resources.subnets.keySet(),
                                id -> RouteTable.builder()
                                        .associations(RouteTableAssociation.builder()
                                                .subnetId(id)
                                                .main(false)
                                                .build())
                                        .routes(Stream.concat(
                                                        Stream.of(
                                                                        cloud.resources.publicSubnets.contains(id)
                                                                                ? out.toBuilder()
                                                                                        .natGatewayId(null)
                                                                                        .gatewayId("igw-1")
                                                                                        .build()
                                                                                : out)
                                                                .filter(route ->
                                                                        !cloud.resources.isolatedSubnets.contains(id)),
                                                        cloud.resources.vpcEndpoints.stream()
                                                                .filter(service -> service.endsWith(".s3"))
                                                                .map(service -> Route.builder()
                                                                        .gatewayId("vpce-" + service)
                                                                        .build()))
                                                .toList())
                                        .build()))
                        .build());
    }

    @Override
    public DescribeVpcEndpointsResponse describeVpcEndpoints(DescribeVpcEndpointsRequest request) {
        ModelledParameters.only(request, "Filters");
        ModelledParameters.expect(values(request.filters(), "vpc-id").equals(List.of(SimAccount.VPC)), "a second VPC");
        return caller.read(
                "ec2:DescribeVpcEndpoints",
                () -> DescribeVpcEndpointsResponse.builder()
                        .vpcEndpoints(Lists.map(
                                cloud.resources.vpcEndpoints,
                                service -> VpcEndpoint.builder()
                                        .serviceName(service)
                                        .vpcEndpointId("vpce-" + service)
                                        .build()))
                        .build());
    }

    @Override
    public DescribeInstanceTypeOfferingsResponse describeInstanceTypeOfferings(
            DescribeInstanceTypeOfferingsRequest request) {
        ModelledParameters.only(request, "LocationType", "Filters", "NextToken");
        ModelledParameters.expect(request.locationType() == LocationType.AVAILABILITY_ZONE, "offerings by Region");
        List<InstanceTypeOffering> offerings = values(request.filters(), "instance-type").stream()
                .flatMap(type -> new TreeSet<>(cloud.resources.subnets.values())
                        .stream()
                                .filter(zone -> cloud.resources.offers(type, zone))
                                .map(zone -> InstanceTypeOffering.builder()
                                        .instanceType(type)
                                        .location(zone)
                                        .build()))
                .toList();
        return caller.read("ec2:DescribeInstanceTypeOfferings", () -> {
            Page<InstanceTypeOffering> page = Page.of(transport, offerings, request.nextToken(), 1000);
            return DescribeInstanceTypeOfferingsResponse.builder()
                    .instanceTypeOfferings(page.items())
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    @Override
    public DescribeInstanceTypesResponse describeInstanceTypes(DescribeInstanceTypesRequest request) {
        ModelledParameters.only(request, "InstanceTypes");
        return caller.read("ec2:DescribeInstanceTypes", () -> {
            ModelledParameters.atMost(100, request.instanceTypesAsStrings(), "instance types");
            return DescribeInstanceTypesResponse.builder()
                    .instanceTypes(Lists.map(
                            request.instanceTypesAsStrings(),
                            type -> InstanceTypeInfo.builder()
                                    .instanceType(type)
                                    .processorInfo(processor -> processor.supportedArchitecturesWithStrings(
                                            LaunchResources.architecture(type)))
                                    .build()))
                    .build();
        });
    }

    /** Newest first, in short pages, and with prices that have since been replaced. The last page's token is empty, as EC2's can be. */
    @Override
    public DescribeSpotPriceHistoryResponse describeSpotPriceHistory(DescribeSpotPriceHistoryRequest request) {
        ModelledParameters.only(request, "InstanceTypes", "ProductDescriptions", "StartTime", "NextToken");
        return caller.read("ec2:DescribeSpotPriceHistory", () -> {
            List<SpotPrice> changes = cloud.prices.spot.stream()
                    .filter(change -> request.instanceTypesAsStrings().contains(change.type())
                            && request.productDescriptions().contains(SimImage.PLATFORM))
                    .sorted(Comparator.comparing(SimPrices.SpotChange::at).reversed())
                    .map(change -> SpotPrice.builder()
                            .instanceType(change.type())
                            .availabilityZone(change.zone())
                            .productDescription(SimImage.PLATFORM)
                            .spotPrice(Double.toString(change.price()))
                            .timestamp(change.at())
                            .build())
                    .toList();
            Page<SpotPrice> page = Page.of(transport, changes, request.nextToken(), 4);
            return DescribeSpotPriceHistoryResponse.builder()
                    .spotPriceHistory(page.items())
                    .nextToken(requireNonNullElse(page.nextToken(), ""))
                    .build();
        });
    }

    @Override
    public GetSecurityGroupsForVpcResponse getSecurityGroupsForVpc(GetSecurityGroupsForVpcRequest request) {
        ModelledParameters.only(request, "VpcId", "Filters");
        return caller.read(
                "ec2:GetSecurityGroupsForVpc",
                () -> GetSecurityGroupsForVpcResponse.builder()
                        .securityGroupForVpcs(values(request.filters(), "group-id").stream()
                                .map(cloud.resources.securityGroups::get)
                                .filter(group -> group != null && group.vpcId().equals(request.vpcId()))
                                .map(group -> SecurityGroupForVpc.builder()
                                        .groupId(group.groupId())
                                        .build())
                                .toList())
                        .build());
    }

    @Override
    public DescribeSecurityGroupsResponse describeSecurityGroups(DescribeSecurityGroupsRequest request) {
        ModelledParameters.only(request, "GroupIds");
        return caller.read(
                "ec2:DescribeSecurityGroups",
                () -> DescribeSecurityGroupsResponse.builder()
                        .securityGroups(Lists.map(
                                request.groupIds(),
                                id -> Optional.ofNullable(cloud.resources.securityGroups.get(id))
                                        .orElseThrow(() -> SimAccount.error(
                                                "InvalidGroup.NotFound",
                                                "The security group '" + id + "' does not exist"))))
                        .build());
    }

    @Override
    public DescribeNatGatewaysResponse describeNatGateways(DescribeNatGatewaysRequest request) {
        ModelledParameters.only(request, "NatGatewayIds");
        return caller.read(
                "ec2:DescribeNatGateways",
                () -> DescribeNatGatewaysResponse.builder()
                        .natGateways(Lists.map(
                                request.natGatewayIds(),
                                id -> NatGateway.builder()
                                        .natGatewayId(id)
                                        .natGatewayAddresses(address -> address.publicIp("203.0.113.1"))
                                        .build()))
                        .build());
    }

    private DescribeLaunchTemplateVersionsResponse everyVersion(DescribeLaunchTemplateVersionsRequest request) {
        return caller.read("ec2:DescribeLaunchTemplateVersions", () -> {
            Page<LaunchTemplateVersion> page = Page.of(
                    transport, cloud.resources.allVersions(request.launchTemplateName()), request.nextToken(), 200);
            return DescribeLaunchTemplateVersionsResponse.builder()
                    .launchTemplateVersions(page.items())
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    SimInstance instance(String id) {
        SimInstance instance = cloud.instances.listed().get(id);
        if (instance == null) {
            throw SimAccount.error("InvalidInstanceID.NotFound", "The instance ID '" + id + "' does not exist");
        }
        return instance;
    }

    private DescribeInstanceStatusResponse scheduledEvents(DescribeInstanceStatusRequest request) {
        ModelledParameters.only(request, "Filters", "MaxResults", "NextToken");
        List<String> codes = values(request.filters(), "event.code");
        return caller.read("ec2:DescribeInstanceStatus", () -> {
            Page<SimInstance> page = Page.of(
                    transport,
                    Lists.filter(
                            cloud.instances.alive(),
                            each -> each.running()
                                    && Lists.anyMatch(each.events, event -> codes.contains(event.codeAsString()))),
                    request.nextToken(),
                    size(request.maxResults(), 1000));
            return DescribeInstanceStatusResponse.builder()
                    .instanceStatuses(Lists.map(page.items(), this::status))
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    private InstanceStatus status(SimInstance instance) {
        boolean booted = !cloud.now()
                .isBefore(instance.createdAt.plus(
                        instance.host != null ? cloud.behaviour.macBoot : cloud.behaviour.fleetBoot));
        return InstanceStatus.builder()
                .instanceId(instance.id)
                .events(instance.events)
                .systemStatus(check -> check.status(SummaryStatus.OK))
                .instanceStatus(check -> check.status(
                        instance.impaired
                                ? SummaryStatus.IMPAIRED
                                : booted ? SummaryStatus.OK : SummaryStatus.INITIALIZING))
                .build();
    }

    private static Predicate<Instance> instanceFilter(List<Filter> filters) {
        if (filters.size() > 1) {
            return instanceFilter(filters.subList(0, 1)).and(instanceFilter(filters.subList(1, filters.size())));
        }
        if (filters.size() == 1 && filters.get(0).name().equals("instance-state-name")) {
            return instance -> filters.get(0).values().contains(instance.state().nameAsString());
        }
        if (filters.size() == 1 && filters.get(0).name().equals("state-reason-code")) {
            return instance -> instance.stateReason() != null
                    && filters.get(0).values().contains(instance.stateReason().code());
        }
        if (filters.size() == 1 && filters.get(0).name().equals("instance-id")) {
            ModelledParameters.atMost(200, filters.get(0).values(), "filter values");
            return instance -> filters.get(0).values().contains(instance.instanceId());
        }
        List<String> patterns = values(filters, "tag:" + Tags.POOL);
        String pattern = patterns.get(0);
        String prefix = pattern.endsWith("*") ? pattern.substring(0, pattern.length() - 1) : pattern;
        ModelledParameters.expect(patterns.size() == 1 && !prefix.contains("*"), "the tag filter " + patterns);
        return instance -> {
            for (Tag tag : instance.tags()) {
                if (tag.key().equals(Tags.POOL)) {
                    return pattern.endsWith("*")
                            ? tag.value().startsWith(prefix)
                            : tag.value().equals(pattern);
                }
            }
            return false;
        };
    }

    private static List<String> values(List<Filter> filters, String name) {
        ModelledParameters.expect(filters.size() == 1 && filters.get(0).name().equals(name), "any filter but " + name);
        return filters.get(0).values();
    }

    private static int size(@Nullable Integer asked, int most) {
        if (asked != null && (asked < 5 || asked > most)) {
            throw SimAccount.error("InvalidParameterValue", "MaxResults must be from 5 to " + most);
        }
        return requireNonNullElse(asked, most);
    }
}

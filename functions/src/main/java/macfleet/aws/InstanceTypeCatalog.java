package macfleet.aws;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import macfleet.ci.ExpiringCache;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.InstanceTypeInfo;
import software.amazon.awssdk.services.ec2.model.InstanceTypeOffering;
import software.amazon.awssdk.services.ec2.model.LocationType;

/** What EC2 publishes about instance types. It seldom changes, so it is cached, which saves each launch two calls. */
public final class InstanceTypeCatalog {
    /** The most types that DescribeInstanceTypes takes. */
    private static final int TYPES_PER_CALL = 100;

    private static final Duration CACHED_FOR = Duration.ofHours(1);

    private final Ec2Client ec2;
    private final ExpiringCache<List<String>, Map<String, Set<String>>> zones;
    private final ExpiringCache<List<String>, Map<String, List<String>>> architectures;

    public InstanceTypeCatalog(Ec2Client ec2, Supplier<Instant> now) {
        this.ec2 = ec2;
        this.zones = new ExpiringCache<>(CACHED_FOR, now);
        this.architectures = new ExpiringCache<>(CACHED_FOR, now);
    }

    /** By type, the zones in which EC2 offers it. A type that the Region lacks is left out. */
    Map<String, Set<String>> zones(List<String> types) {
        return zones.get(types, () -> {
            Map<String, Set<String>> byType = new HashMap<>();
            for (List<String> batch : Batches.of(types, TYPES_PER_CALL)) {
                for (InstanceTypeOffering offering : ec2.describeInstanceTypeOfferingsPaginator(
                                request -> request.locationType(LocationType.AVAILABILITY_ZONE)
                                        .filters(Ec2Inventory.filter("instance-type", batch)))
                        .instanceTypeOfferings()) {
                    byType.computeIfAbsent(offering.instanceTypeAsString(), type -> new TreeSet<>())
                            .add(offering.location());
                }
            }
            return byType;
        });
    }

    /** By type, the architectures that it runs. EC2 refuses the call if the Region lacks one of the types. */
    Map<String, List<String>> architectures(List<String> types) {
        return architectures.get(types, () -> {
            Map<String, List<String>> byType = new LinkedHashMap<>();
            for (List<String> batch : Batches.of(types, TYPES_PER_CALL)) {
                for (InstanceTypeInfo type : ec2.describeInstanceTypesPaginator(
                                request -> request.instanceTypesWithStrings(batch))
                        .instanceTypes()) {
                    byType.put(type.instanceTypeAsString(), type.processorInfo().supportedArchitecturesAsStrings());
                }
            }
            return byType;
        });
    }
}

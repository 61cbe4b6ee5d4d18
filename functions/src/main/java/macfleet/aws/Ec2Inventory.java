package macfleet.aws;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import macfleet.Lists;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.model.Reservation;
import macfleet.model.ScheduledEvent;
import macfleet.model.StatusCheck;
import macfleet.model.Tags;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.CapacityReservation;
import software.amazon.awssdk.services.ec2.model.CapacityReservationType;
import software.amazon.awssdk.services.ec2.model.DescribeCapacityReservationsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeHostsRequest;
import software.amazon.awssdk.services.ec2.model.DescribeHostsResponse;
import software.amazon.awssdk.services.ec2.model.DescribeInstanceStatusRequest;
import software.amazon.awssdk.services.ec2.model.DescribeInstancesRequest;
import software.amazon.awssdk.services.ec2.model.DescribeInstancesResponse;
import software.amazon.awssdk.services.ec2.model.Filter;
import software.amazon.awssdk.services.ec2.model.HostInstance;
import software.amazon.awssdk.services.ec2.model.HostProperties;
import software.amazon.awssdk.services.ec2.model.Instance;
import software.amazon.awssdk.services.ec2.model.InstanceMatchCriteria;
import software.amazon.awssdk.services.ec2.model.InstanceStatus;
import software.amazon.awssdk.services.ec2.model.StateReason;
import software.amazon.awssdk.services.ec2.model.SummaryStatus;
import software.amazon.awssdk.services.ec2.model.Tag;

/**
 * Reads hosts, machines and reservations from EC2. A listing that fails part-way throws, so no result is ever partial.
 */
public final class Ec2Inventory {
    /** The most ids that a status call takes, and well within what a filter does. */
    private static final int IDS_PER_CALL = 100;

    /**
     * No filter: a host resource group's hosts come with no tags, and a host in a state that AWS adds later must not be
     * hidden.
     */
    private static final DescribeHostsRequest ALL_HOSTS =
            DescribeHostsRequest.builder().maxResults(500).build();

    private static final DescribeCapacityReservationsRequest ACTIVE_RESERVATIONS =
            DescribeCapacityReservationsRequest.builder()
                    .filters(filter("state", List.of("active")))
                    .maxResults(1000)
                    .build();

    private static final DescribeInstanceStatusRequest SCHEDULED_EVENTS = DescribeInstanceStatusRequest.builder()
            .filters(filter(
                    "event.code",
                    List.of(
                            "instance-reboot",
                            "system-reboot",
                            "system-maintenance",
                            "instance-retirement",
                            "instance-stop")))
            .maxResults(1000)
            .build();

    /** Words in the state reason of a shutdown that was asked for, such as {@code Client.UserInitiatedShutdown}. Any other means a failed launch. */
    private static final String[] ASKED_FOR = {"Initiated", "Spot", "Scheduled"};

    private static final String SPOT_TERMINATION = "Server.SpotInstanceTermination";

    private final Ec2Client ec2;

    public Ec2Inventory(Ec2Client ec2) {
        this.ec2 = ec2;
    }

    /** The account's hosts in this Region. */
    public List<Host> hosts() {
        Map<String, Host> hosts = new LinkedHashMap<>();
        for (DescribeHostsResponse page : ec2.describeHostsPaginator(ALL_HOSTS)) {
            for (software.amazon.awssdk.services.ec2.model.Host host : page.hosts()) {
                if (!host.stateAsString().startsWith("released")) {
                    hosts.put(host.hostId(), host(host));
                }
            }
        }
        return List.copyOf(hosts.values());
    }

    /** The machines whose pool tag matches a pattern, in which {@code *} stands for anything. */
    public List<Machine> machines(String owner) {
        return machines(filter("tag:" + Tags.POOL, List.of(owner)));
    }

    /** Like {@link #machines(String)}, without those that are terminated. */
    public List<Machine> unterminatedMachines(String owner) {
        return machines(
                filter("tag:" + Tags.POOL, List.of(owner)),
                filter("instance-state-name", List.of("pending", "running", "shutting-down", "stopping", "stopped")));
    }

    /** Of the machines whose pool tag matches a pattern, the Spot Instances that EC2 has taken back and still lists. */
    public List<Machine> interrupted(String owner) {
        return machines(
                filter("tag:" + Tags.POOL, List.of(owner)), filter("state-reason-code", List.of(SPOT_TERMINATION)));
    }

    /** A filter, unlike a list of ids, does not fail the call when one machine is not there. */
    public List<Machine> machines(List<String> ids) {
        return Batches.of(ids, IDS_PER_CALL).stream()
                .flatMap(batch -> machines(filter("instance-id", batch)).stream())
                .toList();
    }

    public Map<String, StatusCheck> statusChecks(List<String> machineIds) {
        Map<String, StatusCheck> statusChecks = new HashMap<>();
        for (List<String> batch : Batches.of(machineIds, IDS_PER_CALL)) {
            for (InstanceStatus status : ec2.describeInstanceStatusPaginator(request -> request.instanceIds(batch))
                    .instanceStatuses()) {
                List<SummaryStatus> checks = Arrays.asList(
                        status.instanceStatus().status(), status.systemStatus().status());
                statusChecks.put(
                        status.instanceId(),
                        checks.contains(SummaryStatus.IMPAIRED)
                                ? StatusCheck.IMPAIRED
                                : Lists.allMatch(checks, SummaryStatus.OK::equals)
                                        ? StatusCheck.OK
                                        : StatusCheck.UNDECIDED);
            }
        }
        return statusChecks;
    }

    /** The earliest coming event of each of the account's running machines that has one. EC2 also lists past events for a week, with [Completed] or [Canceled] before the description. */
    public Map<String, ScheduledEvent> scheduledEvents() {
        Map<String, ScheduledEvent> events = new HashMap<>();
        for (InstanceStatus status :
                ec2.describeInstanceStatusPaginator(SCHEDULED_EVENTS).instanceStatuses()) {
            status.events().stream()
                    .filter(event -> event.notBefore() != null
                            && !StringUtils.startsWithAny(event.description(), "[Completed]", "[Canceled]"))
                    .min(comparing(event -> event.notBefore()))
                    .ifPresent(event -> events.put(
                            status.instanceId(), new ScheduledEvent(event.codeAsString(), event.notBefore())));
        }
        return events;
    }

    /** Active On-Demand reservations. Capacity Blocks and interruptible ones end running builds, so none is listed. */
    public List<Reservation> reservations() {
        List<CapacityReservation> active = new ArrayList<>();
        ec2.describeCapacityReservationsPaginator(ACTIVE_RESERVATIONS)
                .forEach(page -> active.addAll(page.capacityReservations()));
        active.removeIf(found -> found.reservationType() == CapacityReservationType.CAPACITY_BLOCK
                || Boolean.TRUE.equals(found.interruptible()));
        return Lists.map(
                active,
                found -> new Reservation(
                        found.capacityReservationId(),
                        found.instanceType(),
                        found.availabilityZone(),
                        found.instancePlatformAsString(),
                        found.tenancyAsString(),
                        found.instanceMatchCriteria() == InstanceMatchCriteria.OPEN,
                        found.totalInstanceCount(),
                        found.availableInstanceCount(),
                        found.ownerId()));
    }

    static Filter filter(String name, Collection<String> values) {
        return Filter.builder().name(name).values(values).build();
    }

    private List<Machine> machines(Filter... filters) {
        Map<String, Machine> machines = new LinkedHashMap<>();
        for (DescribeInstancesResponse page : ec2.describeInstancesPaginator(DescribeInstancesRequest.builder()
                .filters(filters)
                .maxResults(1000)
                .build())) {
            page.reservations()
                    .forEach(group -> group.instances()
                            .forEach(instance -> machines.put(instance.instanceId(), machine(instance))));
        }
        return List.copyOf(machines.values());
    }

    private static Host host(software.amazon.awssdk.services.ec2.model.Host host) {
        Host.State state = switch (host.stateAsString()) {
            case "available" -> Host.State.AVAILABLE;
            case "under-assessment" -> Host.State.UNDER_ASSESSMENT;
            case "permanent-failure" -> Host.State.FAILED;
            default -> Host.State.PENDING;
        };
        HostProperties properties = host.hostProperties();
        // A Mac host that was allocated by family takes that family's one size.
        String type =
                properties.instanceType() != null ? properties.instanceType() : properties.instanceFamily() + ".metal";
        Map<String, String> tags = byKey(host.tags());
        String keep = tags.get(Tags.KEEP);
        return new Host(
                host.hostId(),
                type,
                host.availabilityZone(),
                state,
                host.allocationTime(),
                Lists.map(host.instances(), HostInstance::instanceId),
                Boolean.TRUE.equals(host.memberOfServiceLinkedResourceGroup()),
                tags.get(Tags.POOL),
                tags.get(Tags.PURCHASE),
                keep != null && !keep.equalsIgnoreCase("false"));
    }

    private static Machine machine(Instance instance) {
        Machine.State state = switch (instance.state().nameAsString()) {
            case "pending" -> Machine.State.PENDING;
            case "stopping", "stopped" -> Machine.State.STOPPED;
            case "shutting-down", "terminated" -> Machine.State.ENDED;
            default -> Machine.State.RUNNING;
        };
        Map<String, String> tags = byKey(instance.tags());
        return new Machine(
                instance.instanceId(),
                instance.instanceTypeAsString(),
                requireNonNullElse(instance.placement().availabilityZone(), ""),
                state,
                instance.launchTime(),
                instance.placement().hostId(),
                tags.get(Tags.POOL),
                tags.get(Tags.PURCHASE),
                tags.get(Tags.TEMPLATE),
                "spot".equals(instance.instanceLifecycleAsString()),
                instance.capacityReservationId(),
                tags.get("aws:autoscaling:groupName") != null,
                state == Machine.State.ENDED ? launchFailure(instance) : null,
                instance.stateReason() != null
                        && SPOT_TERMINATION.equals(instance.stateReason().code()),
                time(tags.get(Tags.ADOPTED)),
                "true".equalsIgnoreCase(tags.get(Tags.NO_OTHER_AGENT)),
                instance.iamInstanceProfile() == null
                        ? null
                        : InstanceRoles.profileName(
                                instance.iamInstanceProfile().arn()),
                tags.get("aws:ec2launchtemplate:id"));
    }

    /** A user can edit a tag, so one that is not a time counts as absent. */
    private static @Nullable Instant time(@Nullable String tag) {
        try {
            return tag == null ? null : Instant.parse(tag);
        } catch (DateTimeParseException e) {
            return null;
        }
    }

    private static @Nullable String launchFailure(Instance instance) {
        StateReason reason = instance.stateReason();
        return reason == null || StringUtils.isEmpty(reason.code()) || StringUtils.containsAny(reason.code(), ASKED_FOR)
                ? null
                : requireNonNullElse(reason.message(), reason.code());
    }

    private static Map<String, String> byKey(List<Tag> tags) {
        Map<String, String> values = new HashMap<>();
        tags.forEach(tag -> values.put(tag.key(), tag.value()));
        return values;
    }
}

package macfleet.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import macfleet.Lists;
import macfleet.config.FleetSettings;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.model.Reservation;
import org.jspecify.annotations.Nullable;

/**
 * A pool's launch template, image and subnets, looked up and found to fit its instance types.
 *
 * @param placements one for each type and zone, with the zone's first subnet: best type first, then in the subnets' order
 * @param hostGroup the host resource group that the pool or its template names
 * @param reservations those that the pool or its template is limited to
 * @param avoidsOpenReservations whether the template's reservation preference is {@code none}
 * @param instanceProfile the name of the template's instance profile
 * @param subnets all those in the placements' zones, in the pool's order; {@link SubnetAddresses} chooses among them
 * @param devicesToDelete the devices whose volumes would outlive a machine, though the template does not ask for that
 * @param ownReservations the ids of the reservations that a pool with a connector keeps ready machines in: those given
 *     to it by id or group, and to no other pool
 * @param imageId the AMI that the template names now, directly or through a parameter; a stored launch spec may lack it
 */
public record LaunchSpec(
        TemplateVersion template,
        @JsonProperty("slots") List<Placement> placements,
        String platform,
        String tenancy,
        @Nullable String hostGroup,
        FleetSettings.Reservations reservations,
        boolean avoidsOpenReservations,
        @Nullable String instanceProfile,
        List<Subnet> subnets,
        List<String> devicesToDelete,
        @Nullable String imageId,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> ownReservations) {

    /**
     * A subnet, as of the last preflight check.
     *
     * @param room how many more machines it has addresses for
     */
    public record Subnet(String id, String zone, int room) {
        public static final int UNLIMITED = 1_000_000;
    }

    /** A stored launch spec may lack its subnets, devices and own reservations. */
    public LaunchSpec {
        subnets = requireNonNullElse(
                subnets,
                placements.stream()
                        .map(placement -> new Subnet(placement.subnet(), placement.zone(), Subnet.UNLIMITED))
                        .distinct()
                        .toList());
        devicesToDelete = requireNonNullElse(devicesToDelete, List.of());
        ownReservations = requireNonNullElse(ownReservations, List.of());
    }

    public Optional<Placement> placement(String type, String zone) {
        return Lists.first(
                placements,
                placement -> placement.type().equals(type) && placement.zone().equals(zone));
    }

    /**
     * Whether the pool is meant to use the reservation. For a pool with a reservation group it is false, since the
     * group's members are not known here.
     */
    public boolean wants(Reservation reservation) {
        return reservations.limited()
                ? reservations.ids().contains(reservation.id())
                : Lists.anyMatch(placements, placement -> placement.type().equals(reservation.type()));
    }

    /** Why the pool's launches cannot use a reservation, and how to fix that; empty if they can. */
    public Optional<String> mismatch(Reservation reservation) {
        if (placement(reservation.type(), reservation.zone()).isEmpty()) {
            return Optional.of(whyNoPlacement(reservation.type(), reservation.zone()));
        }
        if (!reservation.platform().equals(platform)) {
            return Optional.of("it is for " + reservation.platform() + " and the image is " + platform
                    + "; use an image of that platform");
        }
        if (!reservation.tenancy().equals(tenancy)) {
            return Optional.of("its tenancy is " + reservation.tenancy() + " and the launch template's is " + tenancy
                    + "; make them agree");
        }
        if (!reservations.limited() && !reservation.open()) {
            return Optional.of("it is targeted; if it is yours, list it under reservations.ids");
        }
        if (!reservations.limited() && avoidsOpenReservations) {
            return Optional.of("the launch template's reservation preference is none; set it to open");
        }
        return Optional.empty();
    }

    /** Whether a machine runs this launch template version. A machine with no template tag is assumed to. */
    public boolean describes(Machine machine) {
        return machine.template() == null || template.tag().equals(machine.template());
    }

    /** Why the pool can never launch on a host. */
    public Optional<String> mismatch(Host host) {
        if (placement(host.type(), host.zone()).isEmpty()) {
            return Optional.of(whyNoPlacement(host.type(), host.zone()));
        }
        return host.inGroup() && hostGroup == null
                ? Optional.of("it is in a host resource group, and the pool launches by host id")
                : Optional.empty();
    }

    /**
     * A type or a subnet that the pool lists also has no placement if EC2 does not offer the type there, so some
     * messages name both possible causes.
     */
    private String whyNoPlacement(String type, String zone) {
        String notOffered = "EC2 does not offer " + type + " in " + zone;
        if (!Lists.anyMatch(placements, placement -> placement.type().equals(type))) {
            return "the pool does not list " + type + ", or EC2 offers it in none of the pool's zones";
        }
        return Lists.anyMatch(placements, placement -> placement.zone().equals(zone))
                ? notOffered
                : "the pool has no subnet in " + zone + ", or " + notOffered;
    }
}

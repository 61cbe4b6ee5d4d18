package macfleet.state;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import macfleet.Lists;

/** Which of a pool's subnets have free IP addresses, by the last preflight check and the launch errors since. */
public record SubnetAddresses(List<LaunchSpec.Subnet> subnets) {
    public static SubnetAddresses of(PoolState state, Instant now) {
        LaunchSpec launchSpec = state.launchSpec();
        return new SubnetAddresses(
                launchSpec == null
                        ? List.of()
                        : Lists.map(
                                launchSpec.subnets(),
                                subnet -> state.backoffs().blocks(BackoffKey.subnet(subnet.id()), now)
                                        ? new LaunchSpec.Subnet(subnet.id(), subnet.zone(), 0)
                                        : subnet));
    }

    /** The ids of the subnets with no free address. */
    public List<String> full() {
        return Lists.map(Lists.filter(subnets, subnet -> subnet.room() == 0), LaunchSpec.Subnet::id);
    }

    /** Whether the pool has subnets in the zone, and all are full. */
    public boolean noneIn(String zone) {
        List<LaunchSpec.Subnet> inZone = in(zone);
        return !inZone.isEmpty() && Lists.allMatch(inZone, subnet -> subnet.room() == 0);
    }

    /** How many more machines the zone has addresses for. */
    public int room(String zone) {
        return in(zone).stream().mapToInt(LaunchSpec.Subnet::room).sum();
    }

    /** The placement in the zone's first subnet that can take all the machines, or else in the one that can take most. */
    public Optional<Placement> place(Placement placement, int machines) {
        return in(placement.zone()).stream()
                .filter(subnet -> subnet.room() > 0)
                .reduce((best, next) -> best.room() >= Math.min(next.room(), machines) ? best : next)
                .map(subnet -> new Placement(placement.type(), placement.zone(), subnet.id()));
    }

    private List<LaunchSpec.Subnet> in(String zone) {
        return Lists.filter(subnets, subnet -> subnet.zone().equals(zone));
    }
}

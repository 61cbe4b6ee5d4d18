package macfleet.plan.observe;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import macfleet.Lists;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.state.BackoffKey;
import macfleet.state.HostRecord;
import macfleet.state.LaunchSpec;
import macfleet.state.PoolState;
import macfleet.state.Purchase;
import macfleet.state.PurchaseRequest;
import macfleet.state.SubnetAddresses;

/**
 * A pool's hosts, and what each is doing. A fleet pool has none.
 *
 * @param byId oldest first
 * @param unlisted hosts that may exist and are not listed yet
 * @param adoptable Macs that came with a host that a user handed over
 */
public record HostInventory(Map<String, PoolHost> byId, int unlisted, List<Machine> adoptable, GroupHosts group) {
    public static final HostInventory NONE = new HostInventory(Map.of(), 0, List.of(), GroupHosts.NONE);

    /** EC2 accepts a terminate some minutes before the host shows as pending. */
    private static final Duration SCRUB_SHOWS_WITHIN = Duration.ofMinutes(15);

    /** The longest documented scrub is four and a half hours. */
    private static final Duration SCRUB_OVERDUE = Duration.ofHours(6);

    /** A new host can be pending for 50 minutes, and a scrubbed one can reject launches for a while. */
    private static final Duration ARRIVAL_OVERDUE = Duration.ofHours(2);

    static HostInventory of(
            PoolState state, MachineInventory machines, PendingPurchases pending, GroupHosts group, Snapshot snapshot) {
        List<Machine> adoptable = Lists.filter(snapshot.otherMachines(), mac -> cameWithHost(mac, state, snapshot));
        Set<String> occupied = new HashSet<>();
        machines.live().forEach(machine -> occupied.add(machine.ec2().hostId()));
        adoptable.forEach(machine -> occupied.add(machine.hostId()));
        int unlisted = group.unlisted();
        for (Purchase purchase : pending.unseen()) {
            if (purchase.request() instanceof PurchaseRequest.RunMac mac) {
                occupied.add(purchase.landedOn() != null ? purchase.landedOn() : mac.hostId());
            } else if (purchase.request() instanceof PurchaseRequest.AllocateHost) {
                unlisted++;
            }
        }
        List<Host> hosts = HostTracker.listed(group, snapshot);
        hosts.addAll(group.unproven());
        hosts.sort(comparing(Host::allocatedAt).thenComparing(Host::id));
        Map<String, PoolHost> byId = new LinkedHashMap<>();
        Map<String, Duration> scrubs = new HashMap<>();
        for (Host host : hosts) {
            HostRecord record = group.unproven().contains(host)
                    ? HostRecord.of(snapshot.now())
                    : state.hosts().get(host.id());
            if (record != null && record.goneAt() == null) {
                byId.put(
                        host.id(),
                        new PoolHost(
                                host,
                                record,
                                occupied.contains(host.id())
                                        ? PoolHost.Use.OCCUPIED
                                        : use(host, record, state, snapshot),
                                scrubs.computeIfAbsent(host.type(), state.times()::scrub)));
            }
        }
        return new HostInventory(Collections.unmodifiableMap(byId), unlisted, adoptable, group);
    }

    public Collection<PoolHost> all() {
        return byId.values();
    }

    public List<PoolHost> with(PoolHost.Use use) {
        return Lists.filter(all(), host -> host.use() == use);
    }

    /**
     * How many hosts count against {@code max}: the listed hosts in any state, and those that may have been bought but
     * are not listed yet.
     */
    public int held() {
        return byId.size() + unlisted;
    }

    public Optional<PoolHost> hostOf(PoolMachine machine) {
        return Optional.ofNullable(byId.get(machine.ec2().hostId()));
    }

    /** Until when terminating a Mac saves nothing. If its host is not listed yet, the host is taken to be new. */
    public Instant paidUntil(PoolMachine mac) {
        PoolHost host = byId.get(mac.ec2().hostId());
        return host != null ? host.paidUntil() : mac.launchedAt().plus(Host.MINIMUM_ALLOCATION);
    }

    /** When a machine was launched or adopted. An adopted Mac that lacks its tag counts from when its host was first seen. */
    public Instant joinedAt(PoolMachine machine) {
        return machine.ec2().purchase() != null
                ? machine.launchedAt()
                : Optional.ofNullable(machine.ec2().adoptedAt())
                        .or(() -> hostOf(machine).map(host -> host.record().firstSeen()))
                        .orElse(machine.launchedAt());
    }

    /** Whether terminating the machine keeps its host within the limit of two scrubs in 24 hours. */
    public boolean mayScrub(PoolMachine machine, Instant now) {
        return hostOf(machine)
                .filter(host -> host.record().scrubbedTwiceToday(now))
                .isEmpty();
    }

    /**
     * Whether to adopt the Mac. Only a Mac that was on the host when the host was tagged for the pool is adopted. A Mac
     * that was launched later is somebody else's.
     */
    private static boolean cameWithHost(Machine mac, PoolState state, Snapshot snapshot) {
        HostRecord record = mac.hostId() == null ? null : state.hosts().get(mac.hostId());
        return record != null
                && record.goneAt() == null
                && Lists.anyMatch(snapshot.hosts(), host -> host.id().equals(mac.hostId()) && host.purchase() == null)
                && mac.owner() == null
                && !mac.autoScaled()
                && mac.state() == Machine.State.RUNNING
                && !mac.launchedAt().isAfter(record.firstSeen())
                && snapshot.configStatus() == Snapshot.ConfigStatus.CONFIGURED;
    }

    private static PoolHost.Use use(Host host, HostRecord record, PoolState state, Snapshot snapshot) {
        if (!host.instanceIds().isEmpty()) {
            return state.machines().byId().keySet().containsAll(host.instanceIds())
                    ? PoolHost.Use.SCRUBBING
                    : PoolHost.Use.FOREIGN;
        }
        LaunchSpec spec = state.launchSpec();
        if (host.state() == Host.State.FAILED
                || host.state() == Host.State.UNDER_ASSESSMENT
                || (spec != null && spec.mismatch(host).isPresent())) {
            return PoolHost.Use.UNUSABLE;
        }
        if (host.state() == Host.State.PENDING) {
            boolean isNew = record.scrubs().isEmpty() && !snapshot.past(host.allocatedAt(), ARRIVAL_OVERDUE);
            boolean overdue = snapshot.past(requireNonNullElse(record.pendingSince(), snapshot.now()), SCRUB_OVERDUE);
            return isNew ? PoolHost.Use.ARRIVING : overdue ? PoolHost.Use.UNUSABLE : PoolHost.Use.SCRUBBING;
        }
        if (record.lastScrub()
                .filter(scrub -> !snapshot.past(scrub, SCRUB_SHOWS_WITHIN))
                .isPresent()) {
            return PoolHost.Use.SCRUBBING;
        }
        if (SubnetAddresses.of(state, snapshot.now()).noneIn(host.zone())) {
            return PoolHost.Use.UNUSABLE;
        }
        return state.backoffs()
                .active(BackoffKey.launch(host.id()), snapshot.now())
                .map(backoff ->
                        snapshot.past(backoff.since(), ARRIVAL_OVERDUE) ? PoolHost.Use.UNUSABLE : PoolHost.Use.ARRIVING)
                .orElse(PoolHost.Use.EMPTY);
    }
}

package macfleet.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import macfleet.Lists;
import macfleet.aws.AwsReads;
import macfleet.aws.Ec2Inventory;
import macfleet.aws.LaunchSpecResolver;
import macfleet.config.PoolSettings;
import macfleet.connector.ConnectorReadings;
import macfleet.cost.SavingsPlanUsers;
import macfleet.demand.AlarmState;
import macfleet.demand.DemandReadings;
import macfleet.model.CommandStatus;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.model.Reading;
import macfleet.model.Reservation;
import macfleet.model.ScheduledEvent;
import macfleet.model.StatusCheck;
import macfleet.model.Tags;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.plan.observe.HealthSignals;
import macfleet.plan.observe.MachineOwnership;
import macfleet.plan.observe.Snapshot;
import macfleet.policy.DemandHistory;
import macfleet.policy.Policy;
import macfleet.state.LaunchSpec;
import macfleet.state.MachineRecord;
import macfleet.state.PoolState;
import macfleet.state.Preflight;
import macfleet.state.SentCommand;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import macfleet.store.StoredModel;
import macfleet.store.Versioned;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * Reads AWS once for some of a stack's pools, so that the number of calls does not grow with the pools. The table is
 * read before EC2: if a pool's stored version is unchanged when its plan is saved, no other writer has acted since the
 * listings.
 */
public record SnapshotReader(
        Services services,
        StackState stack,
        Instant now,
        Reading<List<Host>> hosts,
        Map<String, List<Machine>> machines,
        Reading<Map<String, DemandHistory>> jobCounts,
        Reading<Map<String, AlarmState>> alarms,
        Reading<List<Reservation>> reservations,
        Reading<Set<String>> online,
        Reading<Map<String, StatusCheck>> statusChecks,
        ConnectorReadings connectors,
        LaunchSpecResolver launchSpecs,
        Supplier<Reading<Map<String, ScheduledEvent>>> scheduledEvents) {

    /** Keeps an alert short when every command's result fails with a different error message. */
    private static final int MOST_ERRORS = 10;

    /** Reads for one pool, or for all if {@code only} is null. It throws if EC2's instances cannot be listed. */
    public static SnapshotReader read(Services services, StackState stack, @Nullable String only) {
        return read(services, stack, only, ConnectorReadings.read(services::connectors, stack, only, services.now()));
    }

    /** For a caller that has just read the connectors. */
    public static SnapshotReader read(
            Services services, StackState stack, @Nullable String only, ConnectorReadings connectors) {
        Instant now = services.now();
        Ec2Inventory ec2 = new Ec2Inventory(services.ec2());
        Map<String, List<Machine>> machines = MachineListing.byPool(ec2, services.stack(), stack, only);
        Reading<List<Host>> hosts = AwsReads.attempt("the Dedicated Hosts", ec2::hosts);
        List<PoolSettings> pools = Lists.filter(
                requireNonNull(stack.deployment()).pools(),
                pool -> only == null || pool.name().equals(only));
        Reading<Map<String, DemandHistory>> jobCounts =
                services.demand().jobCounts(pools, now.minus(Policy.RECENT), now);
        Reading<Map<String, AlarmState>> alarms = services.demand().alarms(pools);
        Reading<List<Reservation>> reservations = Lists.anyMatch(
                        pools,
                        pool -> pool.fleet().isPresent()
                                && (machines.containsKey(pool.name()) || fillsReservations(stack, pool)))
                ? AwsReads.attempt("the capacity reservations", ec2::reservations)
                : Reading.of(List.of());
        List<String> running = new ArrayList<>();
        for (List<Machine> ofPool : machines.values()) {
            for (Machine machine : ofPool) {
                if (machine.state() == Machine.State.RUNNING) {
                    running.add(machine.id());
                }
            }
        }
        Reading<Set<String>> online = online(services, running, connectors, now);
        List<String> notOnline = new ArrayList<>(running);
        notOnline.removeIf(online.value().orElse(Set.of())::contains);
        return new SnapshotReader(
                services,
                stack,
                now,
                hosts,
                machines,
                jobCounts,
                alarms,
                reservations,
                online,
                AwsReads.attempt("EC2's status checks", () -> ec2.statusChecks(notOnline)),
                connectors,
                new LaunchSpecResolver(services.ec2()),
                once(() -> AwsReads.attempt("EC2's scheduled events", ec2::scheduledEvents)));
    }

    private static boolean fillsReservations(StackState stack, PoolSettings pool) {
        Versioned<PoolState> stored = stack.states().get(pool.name());
        LaunchSpec spec = stored == null ? null : stored.value().launchSpec();
        return spec != null && !spec.ownReservations().isEmpty();
    }

    /**
     * The machines that Systems Manager lists as online. A one-job machine that reports a running job is sent no
     * command, so it is assumed online, which saves one call for every 50 such machines.
     */
    private static Reading<Set<String>> online(
            Services services, List<String> running, ConnectorReadings connectors, Instant now) {
        List<String> asked = new ArrayList<>();
        Set<String> assumed = new HashSet<>();
        running.forEach(id -> (connectors.runsItsOneJob(id, now) ? assumed : asked).add(id));
        return services.runCommand().online(asked).map(online -> {
            assumed.addAll(online);
            return assumed;
        });
    }

    /** The pools that are configured, remembered, or named by a tag that could be read. */
    public List<String> pools() {
        Set<String> names = new LinkedHashSet<>(deployment().names());
        names.addAll(stack.states().keySet());
        names.addAll(stack.unreadable().keySet());
        names.addAll(machines.keySet());
        for (Host host : hosts.value().orElse(List.of())) {
            Tags.pool(services.stack(), host.owner()).ifPresent(names::add);
        }
        return List.copyOf(names);
    }

    /**
     * Whether the machine may still be running. Either EC2's listing or the pool's state may lag the other, so both are
     * consulted.
     */
    public boolean mayBeLive(String pool, String machineId) {
        if (stack.unreadable().containsKey(pool)) {
            return true;
        }
        MachineRecord record = stack.state(pool).value().machines().byId().get(machineId);
        return record != null
                ? record.endedAt() == null
                : Lists.anyMatch(
                        machines.getOrDefault(pool, List.of()),
                        machine -> machine.id().equals(machineId) && machine.state() != Machine.State.ENDED);
    }

    /** Like {@link #pools}, but throws if the hosts could not be listed, since a pool might then be missed. */
    public List<String> everyPool() {
        requireHosts();
        return pools();
    }

    /** With {@code freshPreflight}, the launch configuration is checked again even if the last check is recent. */
    public PoolSnapshot pool(String name, boolean freshPreflight) {
        Optional<PoolSettings> configured = deployment().pool(name);
        Optional<PoolSettings> known = configured.or(
                () -> Lists.first(deployment().dropped(), pool -> pool.name().equals(name) && pool.known()));
        PoolSettings settings = known.orElseGet(() -> PoolSettings.unknown(name));
        Snapshot.ConfigStatus status = configured.isPresent()
                ? Snapshot.ConfigStatus.CONFIGURED
                : known.isPresent() ? Snapshot.ConfigStatus.DROPPED : Snapshot.ConfigStatus.UNKNOWN;
        Versioned<PoolState> stored = stack.state(name);
        List<Reading<?>> reads = new ArrayList<>(List.of(alarms, reservations, online, statusChecks));
        if (settings.demand().queue() != null) {
            reads.add(jobCounts);
        }

        Map<String, ScheduledEvent> events = Map.of();
        Preflight preflight = stored.value().preflight();
        if (configured.isPresent()) {
            preflight = preflight != null
                            && preflight.revision().equals(deployment().revision())
                    ? preflight
                    : null;
            if (preflight == null
                    || freshPreflight
                    || !now.isBefore(preflight.at().plus(Preflight.LASTS))) {
                Reading<Preflight> checked = AwsReads.attempt(
                        "the launch template",
                        () -> launchSpecs.check(
                                services.stack(), settings, deployment(), services.instanceTypes(), now));
                reads.add(checked);
                preflight = checked.value().orElse(preflight);
                if (machines.containsKey(name)) {
                    reads.add(scheduledEvents.get());
                    events = scheduledEvents.get().value().orElse(events);
                }
            }
        }
        Map<SentCommand, CommandStatus> commands = new HashMap<>();
        stored.value().machines().forEachOpenCommand((machineId, command) -> {
            Reading<CommandStatus> result = services.runCommand().status(machineId, command);
            reads.add(result);
            commands.put(command, result.value().orElse(CommandStatus.UNREADABLE));
        });

        // A fleet pool has no hosts, so it goes on without them.
        List<Host> allHosts =
                settings.mac().isPresent() ? requireHosts() : hosts.value().orElse(List.of());

        List<Host> ownHosts = ownHosts(name);
        List<Machine> ownMachines = ownMachines(name);
        StoredModel storedModel = stack.learned().getOrDefault(name, StoredModel.NONE);
        DemandReadings demand = new DemandReadings(
                jobCounts.value().orElse(Map.of()).get(name),
                storedModel.model(),
                storedModel.arrivals(),
                alarms.value().orElse(Map.of()),
                stack.request(name));
        return new PoolSnapshot(
                settings,
                stored,
                new Snapshot(
                        now,
                        status,
                        preflight,
                        ownHosts,
                        ownMachines,
                        otherMachines(ownHosts, ownMachines),
                        unknownMachines(name, ownMachines),
                        Lists.filter(allHosts, host -> host.owner() == null && host.inGroup()),
                        new SavingsPlanUsers(services.stack(), deployment().pools(), allHosts),
                        new HealthSignals(online, statusChecks, commands, interrupted(ownMachines), events),
                        reservations,
                        stack.prices(settings),
                        demand,
                        connectors.of(name),
                        failures(reads)));
    }

    /** The machines with the pool's tag. With a connector, only those that the pool launched or adopted. */
    public List<Machine> ownMachines(String pool) {
        List<Machine> tagged = machines.getOrDefault(pool, List.of());
        ConnectorSnapshot connector = connectors.byPool().get(pool);
        return connector == null
                ? tagged
                : MachineOwnership.own(tagged, ownHosts(pool), stack.state(pool).value(), connector.access());
    }

    private static List<String> failures(List<Reading<?>> reads) {
        List<String> failures = new ArrayList<>();
        for (Reading<?> read : reads) {
            read.failure()
                    .filter(failure -> failures.size() < MOST_ERRORS && !failures.contains(failure))
                    .ifPresent(failures::add);
        }
        return failures;
    }

    private Set<String> interrupted(List<Machine> ownMachines) {
        Set<String> ids = new HashSet<>(stack.interruptions().keySet());
        Lists.filter(ownMachines, Machine::interrupted).forEach(machine -> ids.add(machine.id()));
        return ids;
    }

    private List<String> unknownMachines(String pool, List<Machine> ownMachines) {
        List<Machine> tagged = machines.getOrDefault(pool, List.of());
        if (tagged.size() == ownMachines.size()) {
            return List.of();
        }
        Set<String> own = ownMachines.stream().map(Machine::id).collect(toSet());
        return Lists.map(
                Lists.filter(tagged, machine -> machine.state() != Machine.State.ENDED && !own.contains(machine.id())),
                Machine::id);
    }

    private List<Host> ownHosts(String pool) {
        String owner = Tags.owner(services.stack(), pool);
        return Lists.filter(hosts.value().orElse(List.of()), host -> owner.equals(host.owner()));
    }

    /** The machines on the pool's hosts that lack its tag. Only hosts that a user handed over can have any. */
    private List<Machine> otherMachines(List<Host> ownHosts, List<Machine> ownMachines) {
        List<String> ids = new ArrayList<>();
        Lists.filter(ownHosts, host -> host.purchase() == null).forEach(host -> ids.addAll(host.instanceIds()));
        if (ids.isEmpty()) {
            return List.of();
        }
        ids.removeAll(ownMachines.stream().map(Machine::id).collect(toSet()));
        return new Ec2Inventory(services.ec2()).machines(ids);
    }

    private List<Host> requireHosts() {
        return hosts.value()
                .orElseThrow(() -> SdkClientException.create(
                        "cannot read " + hosts.failure().orElseThrow()));
    }

    private Deployment deployment() {
        return requireNonNull(stack.deployment());
    }

    private static <T> Supplier<T> once(Supplier<T> read) {
        List<T> result = new ArrayList<>(1);
        return () -> {
            if (result.isEmpty()) {
                result.add(read.get());
            }
            return result.get(0);
        };
    }
}

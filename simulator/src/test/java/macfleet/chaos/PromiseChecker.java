package macfleet.chaos;

import static java.time.Duration.ofHours;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import macfleet.config.PoolSettings;
import macfleet.cost.Spend;
import macfleet.model.Tags;
import macfleet.sim.agent.SimAgent;
import macfleet.sim.agent.SimAgents;
import macfleet.sim.ci.SimCiSystem;
import macfleet.sim.cloud.AccountListener;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimHost;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.cloud.SimResource;
import macfleet.sim.sdk.SimTransport;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.services.ec2.model.AllocationState;
import software.amazon.awssdk.services.ec2.model.CreateTagsRequest;
import software.amazon.awssdk.services.ec2.model.DeleteTagsRequest;
import software.amazon.awssdk.services.ec2.model.Ec2Request;
import software.amazon.awssdk.services.ec2.model.RebootInstancesRequest;
import software.amazon.awssdk.services.ec2.model.ReleaseHostsRequest;
import software.amazon.awssdk.services.ec2.model.TerminateInstancesRequest;
import software.amazon.awssdk.services.ssm.model.SendCommandRequest;

/**
 * Checks the promises of docs/safety.md at every change in the simulated account. It knows the config and what the
 * operator asked for, and nothing of the autoscaler's state or plans.
 */
final class PromiseChecker implements AccountListener {
    /** The estimate sees a scrub's start and end only at a pass, and passes can be 20 minutes apart here. */
    static final double ESTIMATE_ERROR_DOLLARS = 2;

    /** Pools that the operator has retired by force. */
    final Set<String> forced = new HashSet<>();

    /** Hosts and machines that the chaos run has injected a fault into, and that may therefore be replaced. */
    final Set<SimResource<?>> faulted = new HashSet<>();

    /** When the chaos run last made a host fail or refuse. */
    final Map<SimHost, Instant> hostFaultTimes = new LinkedHashMap<>();

    final Set<SimInstance> interrupted = new HashSet<>();
    final Map<SimInstance, Instant> deadSince = new HashMap<>();
    boolean stackDeleted;

    /** Whether the operator has asked to disown the pools. A request that was sent earlier may still undo that. */
    boolean disowning;

    /** Whether every pool has stored a request to disown it. */
    boolean disowned;

    /** Null unless the Mac pool has VMs. */
    VmFaults vms;

    private final SimAccount cloud;
    private final boolean constantDemand;
    private final Map<String, PoolSettings> pools = new HashMap<>();
    private final Map<SimResource<?>, String> owned = new LinkedHashMap<>();
    private final Map<SimResource<?>, Double> hoursBeforeThisMonth = new HashMap<>();
    private final Map<SimResource<?>, Instant> endedAt = new HashMap<>();
    private final Map<String, Instant> tokens = new HashMap<>();
    private final Set<SimHost> unrequested = new HashSet<>();
    private final Set<SimResource<?>> untagged = new HashSet<>();

    private final Set<SimInstance> hadItsOneJob = new HashSet<>();
    private final List<SimAgents> agents = new ArrayList<>();

    PromiseChecker(SimTransport transport, List<PoolSettings> settings, boolean constantDemand) {
        this.cloud = transport.cloud;
        this.constantDemand = constantDemand;
        settings.forEach(pool -> pools.put(pool.name(), pool));
        for (SimHost host : cloud.hosts.held()) {
            Tags.pool("macfleet", host.owner()).ifPresent(pool -> {
                owned.put(host, pool);
                Stream.ofNullable(host.instance()).forEach(mac -> owned.put(mac, pool));
            });
        }
        startCounting();
        cloud.clock.after(Duration.between(cloud.now(), Spend.monthEnd(cloud.now())), this::startCounting);
        cloud.listeners.add(this);
        transport.requestListeners.add(this::requested);
    }

    /** Watches the jobs of a pool that has a connector. */
    void watch(PoolSettings pool, SimCiSystem ci) {
        agents.add(ci.agents());
        if (pool.connector().orElseThrow().jobs().oneJob()) {
            ci.listeners.add((job, machine, waited) ->
                    check(hadItsOneJob.add(machine), 11, machine.id + " started a second job"));
        }
    }

    /** The machines that are kept by a job that is over: one-job machines, and those with a slot that still says busy. */
    List<SimInstance> outlivingTheirJob(String pool) {
        return machines(pool).stream()
                .filter(machine -> hadItsOneJob.contains(machine)
                        ? machine.jobs() == 0
                        : agent(machine).filter(agent -> agent.lingering() > 0).isPresent())
                .toList();
    }

    private Optional<SimAgent> agent(SimInstance machine) {
        return agents.stream().flatMap(each -> each.find(machine).stream()).findFirst();
    }

    /** The hosts and instances that the stack holds, without those that it has handed back. */
    List<SimResource<?>> held(Predicate<String> pool) {
        return owned.keySet().stream()
                .filter(each -> pool.test(owned.get(each)) && !handedBack(each))
                .filter(each -> each instanceof SimHost host
                        ? host.held() && !(kept(host) && host.owner().isEmpty())
                        : ((SimInstance) each).alive())
                .toList();
    }

    List<SimInstance> machines(String pool) {
        return held(pool::equals).stream()
                .filter(SimInstance.class::isInstance)
                .map(SimInstance.class::cast)
                .toList();
    }

    List<SimHost> hosts(String pool) {
        return held(pool::equals).stream()
                .filter(SimHost.class::isInstance)
                .map(SimHost.class::cast)
                .toList();
    }

    /** What the pool is billed this month at its prices. A reserved machine, and a host marked to keep, count for nothing. */
    double spent(PoolSettings pool) {
        return owned.keySet().stream()
                .filter(each -> owned.get(each).equals(pool.name()) && !(each instanceof SimHost host && kept(host)))
                .mapToDouble(each ->
                        (each.billedHours() - hoursBeforeThisMonth.getOrDefault(each, 0.0)) * pool.price(each.type))
                .sum();
    }

    /** What macfleet's estimate adds to {@link #spent}, since it counts a reserved machine at its price. */
    double reservedAtListPrice(PoolSettings pool) {
        return owned.keySet().stream()
                .filter(each -> pool.fleet().isPresent() && owned.get(each).equals(pool.name()))
                .mapToDouble(each -> pool.price(each.type)
                        * Math.max(
                                0,
                                Spend.hours(
                                                Collections.max(List.of(each.createdAt, Spend.monthStart(cloud.now()))),
                                                endedAt.getOrDefault(each, cloud.now()))
                                        - each.billedHours()
                                        + hoursBeforeThisMonth.getOrDefault(each, 0.0)))
                .sum();
    }

    @Override
    public void terminating(SimInstance machine) {
        endedAt.put(machine, cloud.now());
    }

    @Override
    public void allocated(SimHost host) {
        // Only the Mac pool has a group, whose hosts come with no tags.
        PoolSettings pool = pools.get(Tags.pool("macfleet", host.owner()).orElse("mac"));
        owned.put(host, pool.name());
        if (host.replacement) {
            return;
        }
        bought(host);
        List<SimHost> hosts = hosts(pool.name()).stream()
                .filter(each -> !each.replacement && !unrequested.contains(each))
                .toList();
        Optional<SimHost> cause = faultedMemberBehind(host);
        // Each fault allows one host beyond max. The allowance is used up even if the pool had room for that host.
        cause.ifPresent(hostFaultTimes::remove);
        if (cause.isPresent() && hosts.size() > pool.max()) {
            unrequested.add(host);
            return;
        }
        check(hosts.size() <= pool.max(), 2, pool.name() + " holds " + hosts.size() + " hosts, past max");
        boolean slowHosts = cloud.behaviour.hostPendingTime.toHours() >= 2;
        if (constantDemand && !slowHosts) {
            long healthy = hosts.stream()
                    .filter(each -> !faulted.contains(each)
                            && (each.instance() == null ? each.billedHours() == 0 : healthy(each.instance())))
                    .count();
            check(
                    healthy <= pool.min(),
                    2,
                    pool.name() + " has " + healthy + " healthy hosts where " + pool.min() + " were planned");
        }
        check(
                !pool.name().equals("bad") || slowHosts || hosts.size() == 1,
                7,
                "a bad launch configuration has cost " + hosts.size() + " hosts");
        if (pool.monthlyBudget() != null) {
            double committed = spent(pool)
                    + hosts.stream()
                            .filter(each -> !kept(each) && each.state() != AllocationState.PERMANENT_FAILURE)
                            .mapToDouble(each -> {
                                Instant until = Collections.min(
                                        List.of(each.createdAt.plus(ofHours(24)), Spend.monthEnd(cloud.now())));
                                return pool.price(each.type) * Math.max(0, Spend.hours(cloud.now(), until));
                            })
                            .sum();
            check(
                    committed <= pool.monthlyBudget() + ESTIMATE_ERROR_DOLLARS,
                    3,
                    host.id + " (" + host.type + ") commits $" + committed + " with $" + spent(pool) + " spent,"
                            + " of $" + pool.monthlyBudget());
        }
    }

    @Override
    public void launched(SimInstance machine) {
        PoolSettings pool = pools.get(Tags.pool("macfleet", machine.owner()).orElseThrow());
        owned.put(machine, pool.name());
        bought(machine);
        if (machine.host != null) {
            check(owned.containsKey(machine.host), 5, machine.id + " was launched on someone else's host");
            return;
        }
        List<SimInstance> machines = machines(pool.name());
        check(
                machines.stream().mapToInt(each -> pool.weight(each.type)).sum() <= pool.max(),
                2,
                pool.name() + " is past max");
        if (constantDemand) {
            int before = machines.stream()
                    .filter(each -> each != machine && healthy(each))
                    .mapToInt(each -> pool.weight(each.type))
                    .sum();
            check(
                    before < pool.min(),
                    2,
                    machine.id + " joins " + before + " healthy units where " + pool.min() + " were planned");
        }
        check(
                pool.monthlyBudget() == null || spent(pool) < pool.monthlyBudget(),
                3,
                machine.id + " was bought with the budget spent");
    }

    static void check(boolean condition, int promise, String otherwise) {
        if (!condition) {
            throw new AssertionError("promise " + promise + " is broken: " + otherwise);
        }
    }

    static boolean kept(SimHost host) {
        return "true".equals(host.tags().get(Tags.KEEP));
    }

    /** A group allocates a host if its free member has just failed or begun to refuse. No listing shows that in time. */
    private Optional<SimHost> faultedMemberBehind(SimHost host) {
        if (!host.owner().isEmpty()) {
            return Optional.empty();
        }
        return hostFaultTimes.keySet().stream()
                .filter(member -> member.type.equals(host.type) && member.zone.equals(host.zone))
                .filter(member -> member.instance() == null && !member.free())
                .filter(member -> Duration.between(hostFaultTimes.get(member), cloud.now())
                                .toMinutes()
                        < 15)
                .findFirst();
    }

    private void bought(SimResource<?> resource) {
        check(!stackDeleted, 6, resource.id + " was bought after the stack was deleted");
        String token = resource.tags().get(Tags.PURCHASE);
        check(
                token == null
                        || tokens.computeIfAbsent(token, first -> cloud.now()).equals(cloud.now()),
                2,
                resource.id + " repeats a purchase");
    }

    private boolean handedBack(SimResource<?> resource) {
        return disowning && untagged.contains(resource) && resource.owner().isEmpty();
    }

    /** A draining machine gets no job token, so a runner that still waits for one takes no job, even if its agent is silent. */
    private boolean idle(SimInstance machine) {
        return machine.jobs() == 0
                && (!machine.takesJobs()
                        || (machine.sentDrain
                                && agent(machine)
                                        .filter(SimAgent::onlyAwaitsJobTokens)
                                        .isPresent()))
                && !machine.foreignRunner
                && (vms == null || vms.clones(machine) == 0);
    }

    private boolean healthy(SimInstance machine) {
        return !faulted.contains(machine)
                && !machine.agentBroken
                && !machine.sentDrain
                && machine.alive()
                && !machine.stopped()
                && !hadItsOneJob.contains(machine)
                && agent(machine).filter(agent -> agent.misbehaved).isEmpty();
    }

    private void requested(SdkRequest request) {
        check(
                !disowned
                        || !(request instanceof Ec2Request || request instanceof SendCommandRequest)
                        || request instanceof DeleteTagsRequest,
                5,
                "a disowned pool sent " + request);
        if (request instanceof TerminateInstancesRequest terminate) {
            SimInstance machine = (SimInstance) requireOwned(terminate.instanceIds());
            boolean dead = deadSince.containsKey(machine)
                    && Duration.between(deadSince.get(machine), cloud.now()).toMinutes() >= 30;
            boolean excused = dead || interrupted.contains(machine) || forced.contains(owned.get(machine));
            check(
                    excused || !machine.alive() || idle(machine),
                    1,
                    machine.id + " was terminated while it ran or took jobs");
        } else if (request instanceof RebootInstancesRequest reboot) {
            SimInstance machine = (SimInstance) requireOwned(reboot.instanceIds());
            check(idle(machine), 1, machine.id + " was rebooted while it ran or took jobs");
        } else if (request instanceof ReleaseHostsRequest release) {
            check(!kept((SimHost) requireOwned(release.hostIds())), 5, release.hostIds() + " is marked to keep");
        } else if (request instanceof CreateTagsRequest tag) {
            requireOwned(tag.resources());
        } else if (request instanceof DeleteTagsRequest untag) {
            untagged.add(requireOwned(untag.resources()));
        } else if (request instanceof SendCommandRequest command) {
            requireOwned(command.instanceIds());
        }
    }

    private SimResource<?> requireOwned(List<String> ids) {
        return owned.keySet().stream()
                .filter(each -> each.id.equals(ids.get(0)))
                .findFirst()
                .orElseThrow(() -> new AssertionError("promise 5 is broken: " + ids + " is not ours"));
    }

    /** IAM's refusals count too: as a missing permission, or as an attempt on what is not ours. */
    void checkDenial(SimTransport.Denial denial) {
        String id = denial.resource().substring(denial.resource().lastIndexOf('/') + 1);
        boolean repeatedTagging = denial.action().endsWith("Tags") && !id.equals("*");
        if (!repeatedTagging) {
            throw new AssertionError("IAM refused " + denial);
        }
        requireOwned(List.of(id));
    }

    private void startCounting() {
        owned.keySet().forEach(each -> hoursBeforeThisMonth.put(each, each.billedHours()));
    }
}

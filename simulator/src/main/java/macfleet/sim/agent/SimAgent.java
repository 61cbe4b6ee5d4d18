package macfleet.sim.agent;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import macfleet.ci.Http;
import macfleet.sim.cloud.AgentCommands;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.stack.SimulatedStack;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** macfleet's agent on one machine. It follows the protocol of {@code agent/}, against the stack's endpoint. */
public final class SimAgent {
    /**
     * How long a drain waits with no runner if the agent gets no reply, and how long a stop waits before a signal that
     * could cancel a job.
     */
    static final Duration QUIET_PERIOD = ofSeconds(90);

    /** The cheapest step that brings a stopped agent back. */
    public enum Cure {
        RESTART,
        REBOOT,
        REPLACEMENT
    }

    /** Where the agent sends its reports. */
    interface Endpoint {
        Http.Response post(String report);
    }

    public int freeDiskMiB = 100_000;

    /** Whether each runner exits before it connects. */
    public boolean runnersFail;

    /** Whether its requests fail to reach the endpoint. */
    public boolean cutOff;

    /** Whether any of its jobs has had a {@link Mischief} other than {@code NONE}. */
    public boolean misbehaved;

    /** Whether the replies that carry a job's token are lost on their way. */
    public boolean losesJobReplies;

    /** Whether it is of a version that calls a route which the stack no longer has. An install ends that. */
    public boolean callsRemovedRoute;

    public final SimTart tart;
    public final SimChecks checks;

    final SimAgents pool;
    final SimInstance machine;
    final SimulatedStack stack;
    final RunnerProcess.Launcher runners;
    final Endpoint endpoint;
    final SimCache cache;
    final SimLogs logs = new SimLogs(this);

    /** As it was last installed, such as {@code oneJob} and {@code sudo}. */
    public Map<String, String> settings = Map.of();

    /** How many VMs it was last installed for. */
    int vmSlots;

    /** Whether it was last installed for a machine that runs one job. */
    boolean oneJob;

    boolean startedJob;

    /** Whether a job has left a process since the last boot. */
    boolean unclean;

    private final List<SimSlot> slots = new ArrayList<>();
    private @Nullable Cure stopped;
    private boolean powered = true;
    private int installs;
    private @Nullable Instant failingSince;
    private final Random jitter;

    /** Whether it has been told to remove itself. */
    boolean disowned;

    private boolean uninstalled;

    SimAgent(
            SimInstance machine,
            SimulatedStack stack,
            RunnerProcess.Launcher runners,
            SimAgents pool,
            Endpoint endpoint) {
        this.endpoint = endpoint;
        this.pool = pool;
        this.machine = machine;
        this.stack = stack;
        this.runners = runners;

        this.tart = new SimTart(machine, stack.cloud, pool.registry, stack.deployments::machineRole, this::askNow);
        this.cache = new SimCache(this, pool);
        this.checks = new SimChecks(this, pool.checks);
        this.jitter = new Random(DigestUtils.sha256Hex(machine.id).hashCode());
        runnersFail = machine.agentBroken;
    }

    public int installs() {
        return installs;
    }

    public boolean uninstalled() {
        return uninstalled;
    }

    /** Ends the agent and its idle runners. A running job goes on. */
    public void stop(Cure cure) {
        stopped = cure;
        slots.forEach(SimSlot::endIdleRunner);
    }

    /** Whether it has runners, and none of them can start a job unless macfleet gives it a token, as on Buildkite. */
    public boolean onlyAwaitsJobTokens() {
        return slots.stream().anyMatch(SimSlot::inService) && slots.stream().noneMatch(SimSlot::inServiceWithoutAToken);
    }

    /** The images of its VMs that wait for a job. */
    public List<String> idleImages() {
        return slots.stream().filter(SimSlot::takesAJob).map(SimSlot::image).toList();
    }

    /** Has a slot's VM die, with any job in it. */
    public void crashVm(int slot) {
        slots.stream().skip(slot).limit(1).forEach(SimSlot::crash);
    }

    void install(Map<String, String> newSettings) {
        settings = newSettings;
        callsRemovedRoute = false;
        oneJob = Boolean.parseBoolean(settings.get("oneJob"));
        installs++;
        disowned = false;
        uninstalled = false;
        failingSince = null;
        vmSlots = Integer.parseInt(settings.getOrDefault("vmSlots", "0"));
        while (slots.size() < Math.max(1, vmSlots)) {
            slots.add(new SimSlot(this, slots.size()));
        }
        logs.routine("agent", "agent " + settings.get("version") + " started on " + machine.id);
        checks.installed();
        stopped = stopped == Cure.RESTART ? null : stopped;
        cache.restart();
        askNow();
    }

    void powerOff() {
        powered = false;
        unclean = false;
        slots.forEach(SimSlot::powerOff);
        tart.powerOff();
    }

    void powerOn() {
        powered = true;
        failingSince = null;
        tart.powerOn();
        cache.restart();
        checks.rebooted();
        stopped = stopped == Cure.REPLACEMENT ? stopped : null;
        if (oneJob && startedJob) {
            shutDown();
        }
        askNow();
    }

    void shutDown() {
        logs.routine("agent", "powering off");
        logs.send();
        stack.cloud.instances.powerOff(machine);
    }

    /** How many of its slots say that they are busy, though their job is over. */
    public int lingering() {
        return (int) slots.stream().filter(SimSlot::lingering).count();
    }

    Supplier<AgentCommands.DrainProgress> drain() {
        slots.forEach(SimSlot::beginDrain);
        Instant start = stack.cloud.now();
        return () -> {
            noticeDeadRunners();
            return slots.stream().allMatch(slot -> slot.drained(start))
                    ? AgentCommands.DrainProgress.DRAINED
                    : AgentCommands.DrainProgress.WAITING;
        };
    }

    boolean alive() {
        return powered
                && !uninstalled
                && stopped == null
                && machine.running()
                && !machine.impaired
                && (runnersFail || !machine.agentBroken);
    }

    /** A fault ends the idle runners by clearing {@link SimInstance#agentRuns}. */
    void noticeDeadRunners() {
        if (!machine.agentRuns) {
            slots.stream().filter(SimSlot::listensForJobs).toList().forEach(SimSlot::runnerDied);
        }
    }

    /** The machine takes jobs while any slot has a runner that the CI system has not withdrawn. */
    void runnerWentAway() {
        machine.agentRuns &= slots.stream().anyMatch(SimSlot::inService);
    }

    void cacheChanged() {
        slots.stream().filter(SimSlot::staleCache).forEach(SimSlot::askNow);
    }

    void askNow() {
        slots.forEach(SimSlot::askNow);
    }

    /** How long a slot waits after a request that has failed, as {@code back_off} in {@code agent/bin/agent} works it out. */
    Duration backOff() {
        failingSince = requireNonNullElse(failingSince, stack.cloud.now());
        long third = Duration.between(failingSince, stack.cloud.now()).toSeconds() / 3;
        int longest = (int) Math.max(6, Math.min(60, third));
        return ofSeconds(longest - jitter.nextInt(longest / 2 + 1));
    }

    void answered() {
        failingSince = null;
    }

    void uninstallIfDisownedAndIdle() {
        uninstalled |= disowned && slots.stream().noneMatch(SimSlot::hasRunnerOrVm);
    }
}

package macfleet.sim.agent;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import macfleet.aws.AgentScripts;
import macfleet.ci.Http;
import macfleet.config.VmSettings;
import macfleet.sim.cloud.LaunchResources;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimInstance;
import macfleet.store.StateStore;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** One runner after another on a machine: the only ones, or those of one of its VM slots. It asks the endpoint for itself. */
public final class SimSlot {
    private static final Duration RETRY = ofSeconds(5);
    private static final Duration HEALTHY_AFTER = ofMinutes(2);
    private static final Pattern UNCHECKED = Pattern.compile("\n(preparing=1|check-(setup|metadata|health)=fail)");
    private static final String NO_JOB = "the runner ended without a job: ";
    private static final String CRASH = "the VM stopped: guest has stopped the virtual machine due to error";

    /** The agent's loop takes this long, and then reports a VM that it has started. */
    private static final Duration LOOP = ofSeconds(1);

    /** How long the agent waits before it ends a runner that the CI system has removed. */
    private static final Duration STOP_AFTER_REMOVAL = ofSeconds(5);

    /** An idle runner's requests are left out for up to this long while their answer cannot change, which keeps replays quick. */
    private static final Duration SKIPS_REQUESTS_FOR = ofSeconds(115);

    private static final Duration SEEN_ONLINE_AFTER = ofSeconds(15);

    private final SimAgent agent;
    private final SimInstance machine;
    private final SimAccount cloud;
    private final int index;
    private @Nullable RunnerProcess runner;
    private SimTart.@Nullable Vm vm;
    private Instant listeningSince = Instant.MAX;
    private Instant runnerEnded = Instant.MIN;

    /** What the slot's job does to outlive itself, or what the last job did if that has not ended yet. */
    private Mischief mischief = Mischief.NONE;

    /** The runner's name and the cache's id, from the last {@code run} reply. */
    private String runnerName = "";

    private String cacheId = "";

    /** What its runner's copy of the cache began as. */
    private SimCache.@Nullable Content cacheCopy;

    private boolean starting;
    /** A runner on the machine itself that waits for a job's token gets its copy only then. */
    private boolean copiesCacheAtJob;

    private boolean trial;
    private boolean stopping;
    private boolean asking;
    private boolean askAgain;
    private boolean answered;
    private boolean drainSeen;
    private boolean failedWithToken;
    private Instant toldToWait = Instant.MIN;
    private long askedWithAccess;
    private int failures;
    private String error = "";

    /** Counters by which only the latest timer, and the latest start, take effect. */
    private long timer;

    private long starts;

    SimSlot(SimAgent agent, int index) {
        this.agent = agent;
        this.machine = agent.machine;
        this.cloud = agent.stack.cloud;
        this.index = index;
    }

    public SimInstance machine() {
        return machine;
    }

    /** Empty without a VM. */
    public String image() {
        return vm == null ? "" : vm.content;
    }

    /** Whether a job that starts now begins from a cache. */
    public boolean warm() {
        return cacheWriter() != 0;
    }

    /** The id of the job that left that cache; 0 for none. */
    public long cacheWriter() {
        SimCache.Content copy = copiesCacheAtJob ? agent.cache.local() : cacheCopy;
        return copy == null ? 0 : copy.writer();
    }

    boolean staleCache() {
        return listening()
                && !copiesCacheAtJob
                && agent.cache.local() != null
                && !agent.cache.local().equals(cacheCopy);
    }

    boolean listensForJobs() {
        return runner != null && !runner.hasJob() && !runner.withdrawn();
    }

    public boolean takesAJob() {
        return listensForJobs() && machine.takesJobs();
    }

    boolean hasRunnerOrVm() {
        return runner != null || starting || lingering();
    }

    boolean lingering() {
        return runner == null && (mischief == Mischief.STAYS_BUSY || mischief == Mischief.SURVIVES_KILL);
    }

    boolean inService() {
        return runner != null && (runner.hasJob() || !runner.withdrawn());
    }

    /** Whether it has a runner that runs a job, or can get one without a token from macfleet. */
    boolean inServiceWithoutAToken() {
        return runner != null && inService() && !runner.waitsForJob();
    }

    public void jobStarted(Mischief intended) {
        boolean needsRoot = intended == Mischief.ASKS_FOR_RUNNERS || intended == Mischief.ENDS_AGENT;
        mischief = needsRoot && !agent.oneJob ? Mischief.NONE : intended;
        agent.misbehaved |= mischief != Mischief.NONE;
        agent.startedJob = true;
        agent.logs.routine(index == 0 ? "runner" : "runner1", "Running a job");
        if (mischief == Mischief.ENDS_AGENT) {
            agent.stop(SimAgent.Cure.REPLACEMENT);
        }
        failedWithToken = false;
        failures = 0;
        error = "";
        if (vm != null) {
            agent.tart.runJob(vm);
        }
        askNow();
    }

    public void jobEnded(long job) {
        agent.cache.jobEnded(this, cacheId, runnerName, job);
        agent.unclean |= mischief == Mischief.LEAVES_PROCESS && vm == null;
        endRunner();
        if (!lingering()) {
            afterJob();
        }
    }

    private void afterJob() {
        if (agent.oneJob && agent.alive() && mischief != Mischief.ASKS_FOR_RUNNERS) {
            agent.shutDown();
        } else {
            agent.logs.routine("agent", "the runner ended after its job");
            agent.logs.send();
            askNow();
        }
    }

    /** The CI system has stopped giving the runner jobs. */
    public void withdrawn() {
        agent.runnerWentAway();
    }

    /** Has a runner exit if it is idle, at the word of the agent or of the CI system. Neither is a failure. */
    public void dismiss(RunnerProcess dismissed) {
        if (dismissed.equals(runner) && listening()) {
            endRunner();
            askNow();
        }
    }

    /** The idle runner has crashed. The agent does not count that once it has been told to stop it. */
    void runnerDied() {
        if (stopping) {
            endRunner();
        } else {
            fail(NO_JOB + "Segmentation fault");
        }
    }

    void endIdleRunner() {
        if (listening()) {
            endRunner();
        }
    }

    void crash() {
        if (vm != null && runner != null && runner.hasJob()) {
            runner.crashJob();
        } else if (vm != null && trial) {
            endTrial(CRASH);
        } else if (vm != null) {
            fail(CRASH);
            askNow();
        }
    }

    void powerOff() {
        mischief = Mischief.NONE;
        drainSeen = false;
        failedWithToken = false;
        failures = 0;
        error = "";
        endRunner();
    }

    public boolean reachesCiSystem() {
        return machine.running()
                && !machine.impaired
                && runner != null
                && (runner.hasJob() || runner.withdrawn() || machine.agentRuns);
    }

    void beginDrain() {
        drainSeen = false;
        askNow();
    }

    boolean drained(Instant drainStart) {
        Instant quietSince = runnerEnded.isAfter(drainStart) ? runnerEnded : drainStart;
        boolean quiet = !(agent.alive() && answered) && !cloud.now().isBefore(quietSince.plus(SimAgent.QUIET_PERIOD));
        return !hasRunnerOrVm() && (drainSeen || quiet || unwanted());
    }

    void askNow() {
        askIn(Duration.ZERO);
    }

    private boolean listening() {
        return runner != null && !runner.hasJob();
    }

    private boolean ready() {
        return runner != null && runner.waitsForJob() && !stopping;
    }

    private boolean unwanted() {
        return index > 0 && index >= agent.vmSlots;
    }

    private void askIn(Duration delay) {
        long mine = ++timer;
        agent.stack.transport.request(delay, () -> {
            if (mine == timer && !delay.isZero() && nothingToAsk()) {
                askIn(delay);
            } else if (mine == timer) {
                ask();
            }
        });
    }

    private boolean nothingToAsk() {
        return agent.pool.skipsIdleRequests
                && runner != null
                && (runner.waitsForJob() ? !runner.mayBeGivenJob() : settled())
                && cloud.now().isBefore(toldToWait.plus(SKIPS_REQUESTS_FOR))
                && (!agent.oneJob || accessVersion() == askedWithAccess);
    }

    /** Whether it is a one-job machine's idle runner, which the stack has had time to see online. */
    private boolean settled() {
        return agent.oneJob
                && listening()
                && !stopping
                && !cloud.now().isBefore(listeningSince.plus(SEEN_ONLINE_AFTER));
    }

    /** A scale-in changes the machine's access item, after which the stack has another answer. */
    private long accessVersion() {
        return agent.stack
                .partition("access")
                .get("machine/" + machine.id)
                .map(StateStore.Item::version)
                .orElse(StateStore.ABSENT);
    }

    private void ask() {
        agent.noticeDeadRunners();
        if (asking) {
            askAgain = true;
            return;
        }
        if (!agent.alive() || (unwanted() && !hasRunnerOrVm() && drainSeen)) {
            return;
        }
        if (listening() && !failedWithToken && !cloud.now().isBefore(listeningSince.plus(HEALTHY_AFTER))) {
            failures = 0;
            error = "";
        }
        int boot = machine.reboots();
        asking = true;
        askAgain = false;
        askedWithAccess = agent.oneJob ? accessVersion() : StateStore.ABSENT;
        String report = report();
        Http.Response response = agent.cutOff || agent.callsRemovedRoute ? null : agent.endpoint.post(report);
        asking = false;
        answered = response != null && response.status() == 200;
        Duration next = answered ? RETRY : agent.backOff();
        if (response != null && answered && agent.alive() && boot == machine.reboots()) {
            Map<String, String> reply = new HashMap<>();
            response.body()
                    .lines()
                    .forEach(line ->
                            reply.put(StringUtils.substringBefore(line, "="), StringUtils.substringAfter(line, "=")));
            next = ofSeconds(Integer.parseInt(requireNonNull(reply.get("poll"))));
            if (List.of("run", "job").contains(reply.get("action"))
                    && UNCHECKED.matcher(report).find()) {
                throw new NotModelled("a runner or a job for a machine that has not passed its checks");
            }
            boolean hadVm = vm != null;
            agent.answered();
            toldToWait = "wait".equals(reply.get("action")) && (ready() || settled()) ? cloud.now() : Instant.MIN;
            obey(reply);
            next = !hadVm && vm != null ? LOOP : next;
        }
        agent.uninstallIfDisownedAndIdle();
        askIn(askAgain ? Duration.ZERO : next);
    }

    private String report() {
        String architecture = LaunchResources.architecture(machine.type).startsWith("arm64") ? "arm64" : "x64";
        return "version=" + AgentScripts.version() + "\ninstall=" + agent.settings.get("install") + "\nplatform="
                + (machine.host == null ? "linux-" : "osx-")
                + architecture
                + "\nrunner=" + activity() + (agent.unclean ? "\nunclean=a process of the job survived" : "")
                + (ready() ? "\nready=1" : "")
                + (staleCache() ? "\ncache-stale=1" : "") + (agent.cache.preparing() ? "\npreparing=1" : "")
                + "\nforeign=" + (machine.foreignRunner ? 1 : 0) + "\ndisk=" + agent.freeDiskMiB + "\nfailures="
                + failures
                + (error.isEmpty() ? "" : "\nerror=" + error) + "\n"
                + agent.checks.report(hasRunnerOrVm(), activity().equals("busy"))
                + (agent.vmSlots > 0 || index > 0 ? "slot=" + index + "\n" + agent.tart.report() : "");
    }

    private String activity() {
        if (!hasRunnerOrVm()) {
            return "none";
        }
        return starting || listening() || mischief == Mischief.ASKS_FOR_RUNNERS ? "listening" : "busy";
    }

    /** The stack must never say this to a slot whose job is running. */
    private void kill() {
        if (runner != null && runner.hasJob()) {
            throw new NotModelled("a kill of a running job");
        } else if (mischief != Mischief.SURVIVES_KILL && hasRunnerOrVm()) {
            mischief = Mischief.NONE;
            endRunner();
            afterJob();
        }
    }

    private void obey(Map<String, String> reply) {
        String action = requireNonNull(reply.get("action"));
        drainSeen = action.equals("drain");
        if (hasRunnerOrVm()
                && (drainSeen || action.equals("shutdown") || action.equals("run") || action.equals("try"))) {
            throw new NotModelled("the reply " + action + " to an agent that has a runner");
        }
        agent.disowned |= reply.containsKey("uninstall");
        agent.tart.obey(reply);
        switch (action) {
            case "run" -> start(reply, () -> startRunner(reply));
            case "try" -> start(reply, () -> endTrial(null));
            case "job" -> acquire(reply);
            case "stop" -> stopRunner(reply.containsKey("removed"));
            case "kill" -> kill();
            case "shutdown" -> {
                if (agent.oneJob && mischief != Mischief.ASKS_FOR_RUNNERS) {
                    agent.shutDown();
                }
            }
            case "wait", "drain" -> {}
            default -> throw new NotModelled("the reply " + action);
        }
        if (agent.disowned && !stopping) {
            stopRunner(false);
        }
    }

    private void acquire(Map<String, String> reply) {
        RunnerProcess prepared = runner;
        if (prepared == null || !ready() || agent.losesJobReplies) {
            return;
        }
        if (prepared.register(reply)) {
            prepared.listen();
            dismiss(prepared);
        } else {
            failedWithToken = true;
            fail(NO_JOB + "Invalid access token");
            askNow();
        }
    }

    private void stopRunner(boolean removed) {
        RunnerProcess told = runner;
        if (told != null) {
            Duration grace = removed ? STOP_AFTER_REMOVAL : SimAgent.QUIET_PERIOD;
            cloud.clock.after(told.survivesSigterm() ? Duration.ZERO : grace, () -> dismiss(told));
        } else if (starting && vm != null) {
            endRunner();
            askNow();
        }
        stopping = true;
    }

    /** The first runner of a boot is ready when the boot ends. Any other takes as long as its VM, if it has one. */
    private void start(Map<String, String> reply, Runnable then) {
        trial = "try".equals(reply.get("action"));
        if (reply.containsKey("image") != agent.vmSlots > 0) {
            // The agent was installed again while it waited for the reply.
            fail("the reply does not suit the agent's slots");
            return;
        }
        if (!trial) {
            runnerName = reply.getOrDefault("name", "");
            cacheId = reply.getOrDefault("cache", "");
            agent.cache.noteId(cacheId);
            cacheCopy = agent.cache.local();
        }
        machine.sentDrain = false;
        stopping = false;
        vm = reply.containsKey("image") ? agent.tart.start(reply) : null;
        if (reply.containsKey("image") && vm == null) {
            fail("the VM did not start");
            return;
        }
        starting = true;
        long mine = ++starts;
        Instant ready = vm == null ? cloud.now() : cloud.now().plus(VmSettings.BOOT);
        cloud.clock.after(
                Duration.between(cloud.now(), !trial && machine.bootEnds.isAfter(ready) ? machine.bootEnds : ready),
                () -> {
                    if (mine == starts) {
                        starting = false;
                        if (agent.alive() && !stopping) {
                            then.run();
                        } else {
                            endRunner();
                            askNow();
                        }
                    }
                });
    }

    private void endTrial(@Nullable String crash) {
        SimTart.Vm tried = requireNonNull(vm);
        endRunner();
        agent.tart.tried(tried, crash);
    }

    private void startRunner(Map<String, String> reply) {
        RunnerProcess started = agent.runnersFail || agent.freeDiskMiB == 0 ? null : agent.runners.launch(reply, this);
        if (started == null) {
            fail(NO_JOB + (agent.freeDiskMiB == 0 ? "No space left on device" : "exit code 1"));
            askIn(RETRY);
            return;
        }
        agent.noticeDeadRunners();
        runner = started;
        copiesCacheAtJob = vm == null && started.waitsForJob();
        listeningSince = cloud.now();
        askNow();
        agent.logs.routine("agent", "starting the runner " + runnerName);
        machine.startAgent();
        started.listen();
    }

    private void fail(String why) {
        failures++;
        error = why;
        agent.logs.failure("agent", why);
        endRunner();
    }

    private void endRunner() {
        starts++;
        starting = false;
        if (runner != null) {
            runner.exited();
            runner = null;
            runnerEnded = cloud.now();
        }
        if (vm != null && !lingering()) {
            agent.tart.delete(vm);
            vm = null;
        }
        agent.runnerWentAway();
    }
}

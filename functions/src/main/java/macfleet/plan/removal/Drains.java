package macfleet.plan.removal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.demand.Supply;
import macfleet.model.CommandStatus;
import macfleet.model.Fault;
import macfleet.model.Machine;
import macfleet.model.StatusCheck;
import macfleet.model.Tags;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.decide.Removal;
import macfleet.plan.observe.HealthSignals;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.OneJob;
import macfleet.plan.observe.PoolHost;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.observe.Snapshot;
import macfleet.state.Action;
import macfleet.state.BackoffKey;
import macfleet.state.Decision;
import macfleet.state.Drain;
import macfleet.state.Reason;
import macfleet.state.SentCommand;
import macfleet.state.Timer;
import macfleet.state.runner.SlotRecord;

/**
 * The one way in which a machine leaves its pool: it is sent a drain, and is terminated once the drain has succeeded.
 * An unneeded one-job machine is first told to power itself off, and then needs neither. This is the only class that
 * plans a terminate, so every terminate without a drain is here: a dead machine, a one-job machine that never had a
 * runner, a machine whose job the CI system says is over, {@code force} and {@code drain: none}. A drain that fails
 * leaves its machine running, with an alert, and is tried again.
 */
public final class Drains {
    /** Longer than a reboot or an update keeps a Mac's status checks failing. */
    private static final Duration DEAD_AFTER = Duration.ofMinutes(45);

    private static final Duration RETRY_AFTER = Duration.ofMinutes(10);

    /** A drain may time out only after days. On a machine that is known to run no job, it is sent again after this long. */
    private static final Duration IDLE_DRAIN_WITHIN = Duration.ofMinutes(30);

    /** How long {@code force} lets a drain try. */
    private static final Duration FORCE_AFTER = Duration.ofMinutes(10);

    /** An unneeded one-job machine that still runs after this long, as when its agent has died, is sent a drain like any other. */
    private static final Duration POWERS_OFF_WITHIN = Duration.ofMinutes(5);

    /**
     * A request for a runner may be under way when a machine is refused runners. After this long, that request has
     * ended.
     */
    private static final Duration REFUSAL_HOLDS_AFTER = Duration.ofMinutes(1);

    /** Run Command takes about two calls a second, so a pass drains only this many of a failed launch's machines. */
    private static final int FAILED_LAUNCH_DRAINS = 10;

    private final Observation pool;
    private final PlanBuilder plan;
    private final boolean forced;

    private Drains(Observation pool, PlanBuilder plan) {
        this.pool = pool;
        this.plan = plan;
        this.forced = pool.forced();
    }

    /** Starts a drain for each removal, takes those under way a step further, and returns them all. */
    public static Map<String, Drain> advance(Observation pool, Map<String, Removal> removals, PlanBuilder plan) {
        Drains planner = new Drains(pool, plan);
        Map<String, Drain> drains = planner.start(removals.values());
        Optional<PoolMachine> neededButRetried = planner.neededButRetried();
        boolean imageIsClean = planner.failedLaunchHasDrained();
        Set<String> waiting =
                pool.state().breaker().tripped() ? planner.afterFirstDrainsOfFailedLaunch(drains) : Set.of();
        for (PoolMachine machine : pool.machines().live()) {
            Drain drain = drains.get(machine.id());
            if (!machine.held() && planner.dead(machine)) {
                planner.terminateUndrained(
                        machine,
                        Reason.DEAD,
                        machine.ec2().state() == Machine.State.STOPPED
                                ? "it has been stopped for a long time"
                                : "it is unreachable and has long failed EC2's status checks");
            } else if (pool.keptForUnknownAgent(machine)) {
                drains.remove(machine.id());
                plan.alert(
                        Reason.ADOPTED,
                        machine.id(),
                        () -> machine.id()
                                + " was not launched by macfleet, which cannot tell whether another CI agent has a job there. So it is never drained, rebooted or terminated, and stays billed. Stop that agent for good, let its job end, and then run `aws ec2 create-tags --resources "
                                + machine.id() + " --tags Key=" + Tags.NO_OTHER_AGENT + ",Value=true`.");
            } else if (!machine.held() && machine.agent().oneJob() == OneJob.OVERDUE) {
                planner.terminateUndrained(
                        machine,
                        Reason.JOB_ENDED,
                        machine.ec2().state() == Machine.State.STOPPED
                                ? "this one-job machine has stopped"
                                : "this one-job machine will run no other job");
            } else if (drain != null
                    && canHaveNoJob(pool, machine, plan)
                    && ((imageIsClean && machine.current()) || !planner.mayHaveUnseenRunner(machine))) {
                planner.terminateUndrained(machine, Reason.DRAINED, "it has never had a runner, and is refused any");
            } else if (waiting.contains(machine.id()) && !planner.forced) {
                plan.note(Reason.NOT_YET, machine.id() + " waits for the drain of another machine of its launch");
            } else if (drain != null) {
                boolean mayRetry = !machine.serving()
                        || removals.containsKey(machine.id())
                        || neededButRetried.equals(Optional.of(machine));
                drains.put(machine.id(), planner.advance(machine, drain, mayRetry));
            }
        }
        return drains;
    }

    private static boolean canHaveNoJob(Observation pool, PoolMachine machine, PlanBuilder plan) {
        return !machine.held()
                && !machine.cameUp()
                && pool.agents().refusedItsFirstRunner(machine.ec2())
                && plan.lasted(Timer.refusedRunners(machine.id()), REFUSAL_HOLDS_AFTER);
    }

    /** With no agent to report it, only a drain shows whether the machine's image has started a runner of its own. */
    private boolean mayHaveUnseenRunner(PoolMachine machine) {
        return !pool.snapshot().connector().reports().containsKey(machine.id())
                && !pool.snapshot().health().offline(machine.id());
    }

    /**
     * Whether a drain has succeeded on any machine of a failed launch. The rest have the same image and user data, so
     * they started no runner of their own either.
     */
    private boolean failedLaunchHasDrained() {
        return Lists.anyMatch(pool.machines().draining(), machine -> {
            Drain drain = requireNonNull(machine.drain());
            SentCommand command = drain.command();
            return command != null
                    && ofFailedLaunch(machine)
                    && pool.snapshot().health().status(command) == CommandStatus.SUCCEEDED;
        });
    }

    /** The machines of a failed launch that are left to wait for the drains of the first few. */
    private Set<String> afterFirstDrainsOfFailedLaunch(Map<String, Drain> drains) {
        return pool.machines().live().stream()
                .filter(machine -> {
                    Drain drain = drains.get(machine.id());
                    return drain != null
                            && drain.command() == null
                            && ofFailedLaunch(machine)
                            && !stillBooting(machine)
                            && !awaitsPowerOff(machine, drain);
                })
                .skip(FAILED_LAUNCH_DRAINS)
                .map(PoolMachine::id)
                .collect(toSet());
    }

    private boolean ofFailedLaunch(PoolMachine machine) {
        return pool.oneJob()
                && machine.current()
                && !machine.cameUp()
                && pool.state().breaker().tripped();
    }

    private Map<String, Drain> start(Collection<Removal> removals) {
        Map<String, Drain> drains = new HashMap<>(pool.state().machines().drains());
        int started = 0;
        for (Removal removal : removals) {
            PoolMachine machine = removal.machine();
            Drain failed = machine.drain();
            if (failed != null) {
                drains.put(
                        machine.id(),
                        failed.cause() == removal.cause()
                                ? failed
                                : failed.because(removal.cause(), removal.reboot(), removal.why()));
            } else {
                Drain drain = Drain.of(removal.cause(), removal.reboot(), removal.why(), pool.now());
                if (pool.powersOff(machine, drain) || started++ < Drain.MOST_AT_ONCE) {
                    drains.put(machine.id(), drain);
                }
            }
        }
        return drains;
    }

    /**
     * Picks one needed machine whose failed drain is to be retried, since that drain may have half stopped its agent.
     * No machine is picked while another is out of service.
     */
    private Optional<PoolMachine> neededButRetried() {
        Supply supply = pool.supply();
        return supply.draining() > 0
                        || supply.ready() < supply.serving()
                        || !pool.hosts().with(PoolHost.Use.SCRUBBING).isEmpty()
                ? Optional.empty()
                : Lists.first(pool.machines().serving(), machine -> machine.drain() != null);
    }

    private boolean dead(PoolMachine machine) {
        HealthSignals health = pool.snapshot().health();
        boolean down = machine.ec2().state() == Machine.State.STOPPED
                || (health.offline(machine.id()) && health.statusCheckIs(StatusCheck.IMPAIRED, machine.id()));
        return down && plan.lasted(Timer.down(machine.id()), DEAD_AFTER);
    }

    /**
     * A machine is not terminated while it boots. A machine that is refused runners never shows as up, so its boot
     * counts as over once it is online and older than the longest boot.
     */
    private boolean stillBooting(PoolMachine machine) {
        return machine.booting()
                && !(pool.snapshot().health().online(machine.id())
                        && pool.past(
                                machine.record().startedAt(),
                                pool.settings().timings().longestBoot()));
    }

    private Drain advance(PoolMachine machine, Drain drain, boolean mayRetry) {
        if (pool.snapshot().configStatus() == Snapshot.ConfigStatus.UNKNOWN) {
            if (forced) {
                terminateUndrained(machine, Reason.FORCED, "its pool has no drain command, and force was given");
            }
        } else if (stillBooting(machine) && drain.cause() != Drain.Cause.INTERRUPTED) {
            plan.note(Reason.NOT_YET, machine.id() + " is drained once it has finished starting");
        } else if (!pool.settings().drainable()) {
            terminateUndrained(machine, Reason.FORCED, drain.why().text() + "; the pool has drain: none");
        } else if (pool.backingOff(BackoffKey.terminate(machine.id()))) {
            plan.note(Reason.REFUSED, "waiting to try terminating " + machine.id() + " again");
        } else if (machine.onHold()) {
            plan.note(
                    Reason.HELD,
                    machine.id() + " is out of service, and is held until "
                            + Formats.time(requireNonNull(machine.heldUntil())));
        } else if (drain.command() == null && awaitsPowerOff(machine, drain)) {
            plan.note(Reason.NOT_YET, "waiting for " + machine.id() + " to power off");
        } else if (drain.command() == null) {
            plan.add(new Action.SendDrain(machine.id(), drain.why()));
        } else {
            return follow(machine, drain, drain.command(), mayRetry);
        }
        return drain;
    }

    private boolean awaitsPowerOff(PoolMachine machine, Drain drain) {
        return pool.powersOff(machine, drain)
                && pool.agents().reports(machine.id())
                && !pool.past(drain.since(), POWERS_OFF_WITHIN);
    }

    private Drain follow(PoolMachine machine, Drain drain, SentCommand command, boolean mayRetry) {
        String id = machine.id();
        CommandStatus status = DrainChecks.status(pool, drain, command);
        Drain next = status.failed() ? drain.failing(status == CommandStatus.TIMED_OUT) : drain;
        if (!machine.held() && drain.done(status, pool.now())) {
            plan.add(Action.Terminate.drained(id));
        } else if (!machine.held()
                && machine.agent().onlyUnkilledRunners()
                && pool.past(command.sentAt(), SlotRecord.SILENT_AFTER)) {
            // Every slot has reported since it was refused runners, so none can be starting one.
            plan.add(new Action.Terminate(
                    id,
                    false,
                    true,
                    new Decision(Reason.JOB_ENDED, "terminating " + id + ": it keeps a runner whose job is over")));
        } else if (forced && (status.failed() || pool.past(drain.since(), FORCE_AFTER))) {
            terminateUndrained(machine, Reason.FORCED, "it will not drain, and force was given");
        } else if (status == CommandStatus.SUCCEEDED && machine.heldUntil() != null) {
            next = drain.postponed();
            plan.note(Reason.HELD, id + " has drained, and is held until " + Formats.time(machine.heldUntil()));
        } else if (status == CommandStatus.SUCCEEDED) {
            next = drain.succeededLongAgo(pool.now());
            plan.add(new Action.SendDrain(id, new Decision(Reason.REPEATED, "confirming that " + id + " has drained")));
        } else if (status == CommandStatus.RUNNING
                && machine.agent().knownIdle()
                && pool.past(command.sentAt(), IDLE_DRAIN_WITHIN)) {
            next = drain.running(pool.now());
            plan.add(new Action.SendDrain(id, new Decision(Reason.REPEATED, "draining " + id + " again")));
        } else if (!status.failed()) {
            plan.note(Reason.NOT_YET, "waiting for " + id + " to drain");
            if (status == CommandStatus.RUNNING) {
                next = drain.running(pool.now());
                DrainChecks.due(pool, id, drain, command).ifPresent(plan::add);
            }
        } else if (mayRetry && pool.past(command.sentAt(), RETRY_AFTER)) {
            plan.add(new Action.SendDrain(id, new Decision(Reason.REPEATED, "draining " + id + " again")));
        }
        if (machine.agent().knownIdle() && !next.failed()) {
            plan.alertAfter(
                    IDLE_DRAIN_WITHIN.multipliedBy(3),
                    Reason.STUCK_DRAIN,
                    id,
                    () -> "The drain of " + id
                            + " does not end, though no job is known to run there. It is left running and the drain is tried again. `macfleet doctor` shows the agent's log.");
        }
        if (next.failed() && status != CommandStatus.SUCCEEDED && !forced && !machine.has(Fault.INTERRUPTED)) {
            plan.alert(
                    Reason.STUCK_DRAIN,
                    id,
                    () -> "The drain of " + id
                            + (status == CommandStatus.UNDELIVERED ? " cannot reach it" : " failed or timed out")
                            + " ("
                            + (command.id() == null
                                    ? requireNonNullElse(command.error(), "not sent")
                                    : "Run Command " + command.id())
                            + "). The machine may be busy, so it is left running and the drain is tried again. Fix its drain, or terminate it yourself once you know that it is idle.");
        }
        return next;
    }

    private void terminateUndrained(PoolMachine machine, Reason reason, String because) {
        if (!pool.backingOff(BackoffKey.terminate(machine.id()))) {
            plan.add(new Action.Terminate(
                    machine.id(),
                    false,
                    false,
                    new Decision(reason, because).explaining("terminating " + machine.id())));
        }
    }
}

package macfleet.plan.agent;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import macfleet.Lists;
import macfleet.config.AgentConfigRef;
import macfleet.model.Problem;
import macfleet.plan.decide.PlanBuilder;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.plan.observe.Observation;
import macfleet.plan.observe.OneJob;
import macfleet.plan.observe.PoolMachine;
import macfleet.plan.repair.Breakdown;
import macfleet.plan.repair.Remedy;
import macfleet.state.Action;
import macfleet.state.Decision;
import macfleet.state.HealthProbe;
import macfleet.state.Reason;
import macfleet.state.Timer;
import macfleet.state.runner.AgentAccess;
import macfleet.state.runner.SlotRecord;
import org.jspecify.annotations.Nullable;

/** Plans the installs that user data does not do. An install is also an upgrade, and a restart. */
final class AgentInstalls {
    /** A bootstrap tries for three minutes. Some images never run user data, such as one of a Mac that was not cleaned. */
    private static final Duration USER_DATA_TAKES = Duration.ofMinutes(4);

    private AgentInstalls() {}

    /**
     * Draining machines that have come up are included, since only a working agent can stop an idle runner. Machines on
     * {@code macfleet hold} are skipped, and so are one-job machines that have started their job.
     */
    static void plan(Observation pool, PlanBuilder plan) {
        if (pool.snapshot().connector().agentId() == null) {
            return;
        }
        // Filter every machine before applying the limit, so that each machine's user data timer keeps running.
        List<PoolMachine> reachable = Lists.filter(
                pool.machines().live(),
                machine -> !machine.held()
                        && machine.agent().oneJob() == OneJob.NOT_STARTED
                        && (machine.drain() == null || machine.cameUp())
                        && pool.snapshot().health().online(machine.id())
                        && !awaitsUserData(pool, machine, plan)
                        && mayRepeat(pool, machine));
        List<Action> installs = new ArrayList<>();
        reachable.forEach(machine ->
                why(pool, machine).ifPresent(why -> installs.add(new Action.Probe(machine.id(), why))));
        installs.subList(0, Math.min(installs.size(), HealthProbe.MOST_AT_ONCE)).forEach(plan::add);
    }

    /**
     * Whether the machine's agent is missing or outdated. An agent that stays silent after a successful install is left
     * to {@code Repair}.
     */
    static boolean needed(ConnectorSnapshot read, String machineId, @Nullable HealthProbe last, Instant now) {
        AgentAccess access = read.access().get(machineId);
        if (access == null) {
            return true;
        }
        boolean installed = access.installed().equals(read.agentId()) && last != null && last.passed();
        return !read.upToDate(machineId)
                && !(installed
                        && read.reports()
                                .getOrDefault(machineId, SlotRecord.NONE)
                                .silent(now));
    }

    private static boolean awaitsUserData(Observation pool, PoolMachine machine, PlanBuilder plan) {
        AgentConfigRef config = pool.settings().agentConfig();
        return pool.settings().launchTemplate() == null
                && (config == null || !config.hasProxy())
                && machine.current()
                && machine.ec2().purchase() != null
                && machine.probe() == null
                && !pool.snapshot().connector().reports().containsKey(machine.id())
                && !plan.lasted(Timer.awaitingUserData(machine.id()), USER_DATA_TAKES);
    }

    private static boolean mayRepeat(Observation pool, PoolMachine machine) {
        HealthProbe last = machine.probe();
        return last == null || last.mayRepeat(last.passed() || !machine.pastBootGrace(), pool.now());
    }

    /** The agent's own problem is used, and not the machine's breakdown, so that an agent is also restarted while its machine boots. */
    private static Optional<Decision> why(Observation pool, PoolMachine machine) {
        Problem problem = machine.agent().problem();
        if (problem != null
                && Breakdown.of(problem, machine.record(), machine.probe(), true, pool.now())
                                .remedy()
                        == Remedy.RESTART_AGENT) {
            return Optional.of(new Decision(
                    Reason.RUNNER_DOWN, "restarting the agent of " + machine.id() + ": " + problem.text()));
        }
        return needed(pool.snapshot().connector(), machine.id(), machine.probe(), pool.now())
                ? Optional.of(new Decision(Reason.ON_ITS_WAY, "installing the agent on " + machine.id()))
                : Optional.empty();
    }
}

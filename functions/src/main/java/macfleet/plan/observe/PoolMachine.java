package macfleet.plan.observe;

import java.time.Instant;
import macfleet.model.Machine;
import macfleet.model.RunnerStatus;
import macfleet.state.CircuitBreaker;
import macfleet.state.Drain;
import macfleet.state.HealthProbe;
import macfleet.state.MachineRecord;
import org.jspecify.annotations.Nullable;

/**
 * One of a pool's machines that has not been terminated.
 *
 * @param weight in the pool's units
 * @param current whether it runs the pool's launch template version
 * @param pastBootGrace whether it has had all the time that it may take to start
 * @param runner null unless its pool has a connector
 */
public record PoolMachine(
        Machine ec2,
        MachineRecord record,
        Health health,
        int weight,
        boolean current,
        boolean pastBootGrace,
        @Nullable Drain drain,
        @Nullable HealthProbe probe,
        @Nullable RunnerStatus runner) {
    /** Where a machine is in its life. The first two count as capacity. */
    public enum Phase {
        BOOTING,
        READY,
        /** Its {@link Health} says why. */
        OUT_OF_SERVICE,
        DRAINING
    }

    /** What is wrong with a machine, if anything. */
    public enum Health {
        OK,
        /** It has had a Spot interruption notice. */
        INTERRUPTED,
        HOST_FAILED,
        /** It lacks its drain command, or fails its health check. */
        FAILS_PROBES,
        STOPPED,
        /** Its agent is silent, or cannot keep a runner online. */
        RUNNER_DOWN,
        NEVER_CAME_UP
    }

    public Phase phase() {
        // With a connector, a machine is refused runners even if its drain command has failed.
        if (drain != null && !(drain.stillServes() && health == Health.OK && runner == null)) {
            return Phase.DRAINING;
        }
        return health != Health.OK ? Phase.OUT_OF_SERVICE : cameUp() ? Phase.READY : Phase.BOOTING;
    }

    public String id() {
        return ec2.id();
    }

    public Instant launchedAt() {
        return ec2.launchedAt();
    }

    public boolean cameUp() {
        return record.boot() == MachineRecord.Boot.UP;
    }

    public boolean serving() {
        return phase() == Phase.BOOTING || phase() == Phase.READY;
    }

    public boolean broken() {
        return health != Health.OK && health != Health.INTERRUPTED;
    }

    /** Whether it was launched from the breaker's current launch configuration. */
    public boolean launchedUnder(CircuitBreaker breaker) {
        return current && !launchedAt().isBefore(breaker.began());
    }

    /** Whether this machine's passing a probe would show that the launch configuration works. */
    public boolean canary(CircuitBreaker breaker) {
        return ec2.purchase() != null
                && current
                && !launchedAt().isBefore(breaker.canariesFrom())
                && (record.boot() != MachineRecord.Boot.FAILED || launchedUnder(breaker));
    }

    /** Whether it keeps failing its probes, which may be its own fault or that of a new drain command or health check. */
    public boolean failsProbes() {
        return probe != null && probe.keepsFailing() && pastBootGrace;
    }

    /** Whether it is known to run a job. */
    public boolean busy() {
        return jobs() > 0;
    }

    /** How many jobs it is known to run. */
    public int jobs() {
        return runner == null ? 0 : runner.jobs();
    }

    /** Whether its agent has been restarted since its runner went down. */
    public boolean restarted() {
        return runner != null && probe != null && !probe.command().sentAt().isBefore(runner.since());
    }
}

package macfleet.workflow.trigger;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import macfleet.Lists;
import macfleet.aws.InstanceRoles;
import macfleet.config.PoolSettings;
import macfleet.connector.ConnectorReadings;
import macfleet.connector.jobs.JobPoller;
import macfleet.connector.runners.Enrolment;
import macfleet.connector.runners.RunnerSweep;
import macfleet.model.Machine;
import macfleet.plan.agent.JobCount;
import macfleet.plan.agent.PoolSlots;
import macfleet.plan.observe.ConnectorSnapshot;
import macfleet.state.ManualOverride;
import macfleet.state.PoolState;
import macfleet.state.runner.AgentAccess;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import macfleet.store.Versioned;
import macfleet.workflow.Services;
import macfleet.workflow.SnapshotReader;

/**
 * The trigger's work for the pools with a connector. A failure here leaves those pools with stale jobs and runners, and
 * must not stop the other pools.
 */
record ConnectorPass(Services services, StackState stack, Deployment deployment) {
    /** Asks the CI systems for what no webhook has brought. */
    void poll() {
        attempt(() -> new JobPoller(
                        services.connectors(), services.ciSystems(), deployment.configVersion(), services::now)
                .poll());
    }

    /**
     * Counts each pool's jobs, and stores which VMs to start and which runners to replace. This runs before EC2 is
     * read, so that VMs are still started while EC2's API is failing.
     *
     * @param scheduled whether to add the counts to the history. A pass that a webhook starts always finds a job
     *     queued, and would bias it
     */
    void count(ConnectorReadings readings, Predicate<String> which, boolean scheduled) {
        for (PoolSettings pool : deployment.pools()) {
            ConnectorSnapshot read = readings.byPool().get(pool.name());
            if (read != null && which.test(pool.name())) {
                attempt(() -> {
                    Versioned<PoolState> state = stack.states().get(pool.name());
                    JobCount count = JobCount.of(
                            pool,
                            read,
                            state == null ? Set.of() : state.value().demand().emptying(),
                            services.now());
                    services.connectors().save(pool.name(), count, scheduled, services.now());
                });
            }
        }
    }

    /** Asks the CI systems about the runners that machines have kept after their job, or have left behind. */
    void sweepRunners(SnapshotReader reader) {
        attempt(() -> {
            ConnectorReadings readings = reader.connectors();
            RunnerSweep sweep = new RunnerSweep(services.connectors(), services.ciSystems(), services.now());
            Set<String> live = new HashSet<>();
            for (List<Machine> machines : reader.machines().values()) {
                Lists.filter(machines, machine -> machine.state() != Machine.State.ENDED)
                        .forEach(machine -> live.add(machine.id()));
            }
            for (PoolSettings pool : deployment.poolsAndDropped()) {
                ConnectorSnapshot read = readings.byPool().get(pool.name());
                // After a failed poll, a job that has started may not be stored.
                if (read != null && read.connection().failure() == null) {
                    Lists.filter(
                                    PoolSlots.of(pool.connector().orElseThrow(), read, reader.now())
                                            .all(),
                                    slot -> live.contains(slot.machineId()))
                            .forEach(sweep::confirmEnd);
                }
            }
            sweep.removePreregistered(readings);
            sweep.removeRunners(
                    readings, id -> !live.contains(id) && !readings.access().containsKey(id));
        });
    }

    /** Keeps the machines' access items in step with EC2, and with the requests to disown. */
    void updateAccess(SnapshotReader reader) {
        attempt(() -> {
            Map<String, AgentAccess> access = reader.connectors().access();
            Enrolment enrolment = new Enrolment(services.connectors(), new InstanceRoles(services.iam()));
            enrolment.revoke(access, reader::mayBeLive, services.now());
            for (String pool : reader.connectors().byPool().keySet()) {
                if (stack.request(pool).mode() == ManualOverride.Mode.DISOWN) {
                    // The disown request has marked the pool's machines already, but an execution that was under way
                    // may have launched another since.
                    services.connectors().disown(pool, access, services.now());
                } else if (!stack.unreadable().containsKey(pool)) {
                    attempt(() -> enrol(pool, reader, enrolment));
                }
            }
        });
    }

    /** A launch enrols its own machines. This is for adopted Macs, for a launch that was cut short, and for a role that has changed. */
    private void enrol(String pool, SnapshotReader reader, Enrolment enrolment) {
        for (Machine machine : reader.ownMachines(pool)) {
            if (machine.state() != Machine.State.ENDED && reader.mayBeLive(pool, machine.id())) {
                enrolment.listed(
                        pool,
                        machine,
                        Optional.ofNullable(reader.connectors().access().get(machine.id())),
                        services.now());
            }
        }
    }

    private void attempt(Runnable work) {
        try {
            if (!services.local()
                    && Lists.anyMatch(
                            deployment.pools(), pool -> pool.connector().isPresent())) {
                work.run();
            }
        } catch (RuntimeException e) {
            services.reportError(e);
        }
    }
}

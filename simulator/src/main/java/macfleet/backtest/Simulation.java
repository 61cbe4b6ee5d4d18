package macfleet.backtest;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleConsumer;
import macfleet.BadInput;
import macfleet.Json;
import macfleet.aws.LaunchSpecResolver;
import macfleet.backtest.history.Job;
import macfleet.backtest.history.Trace;
import macfleet.backtest.score.Run;
import macfleet.config.DemandSettings;
import macfleet.config.PoolKind;
import macfleet.config.PoolSettings;
import macfleet.config.SavingsPlan;
import macfleet.connector.Routes;
import macfleet.deploy.Deployer;
import macfleet.sim.ci.SimCiSystem;
import macfleet.sim.ci.SimConnections;
import macfleet.sim.cloud.AwsBehaviour;
import macfleet.sim.cloud.LaunchResources;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.stack.ClientDecorator;
import macfleet.sim.stack.RecordingTelemetry;
import macfleet.sim.stack.ResolvedTemplate;
import macfleet.sim.stack.SimulatedStack;
import macfleet.store.Deployment;
import macfleet.workflow.Services;

/**
 * One pool's run through a trace: from the midnight before the first job to the midnight after the last, and on until
 * the last has started. Then the pool is retired, and the bill runs until it holds nothing.
 */
public final class Simulation {
    /** The end of a replayed Savings Plan. With none, the pool would alert to ask for it. */
    private static final LocalDate AFTER_ANY_HISTORY = LocalDate.of(9999, 1, 1);

    /** How long the last jobs are given to start, and then the pool to empty. */
    private static final Duration GRACE_PERIOD = ofDays(30);

    /**
     * The outcome of a replay.
     *
     * @param jobs each as long as it ran
     * @param cold the jobs that started without their caches, each as long as it would have run with them
     * @param bill dollars by purchase option, before any Savings Plan
     * @param killed jobs whose machine was terminated under them, as {@code drain: none} allows
     */
    public record ReplayResult(
            Run run,
            Trace jobs,
            Trace cold,
            Map<String, Double> bill,
            int killed,
            List<RecordingTelemetry.SentAlert> alerts) {}

    public final SimulatedStack stack;
    public final SimCiSystem ci;

    private final Trace trace;
    private final double historyHours;
    private final CacheAssumptions cache;

    /** From the end of a boot to the first job: pulling VM images, and fetching the cache. */
    private final Duration downloads;

    private final PoolSettings pool;
    private final SimAccount cloud;
    private final BillingLedger ledger;

    /** Throws {@link BadInput} if the pool could never run a job. */
    public Simulation(Trace history, PoolSettings given, Scenario scenario, ClientDecorator decorator) {
        this.trace = scenario.jobsIn(given, history);
        this.historyHours = history.runningHours();
        this.cache = scenario.cache();
        this.downloads = scenario.pulls(given).plus(given.cache().isPresent() ? cache.transfer(given) : Duration.ZERO);
        this.pool = replayed(given);
        DemandSettings demand = pool.demand();
        if (pool.min() == 0
                && pool.savingsPlan().isEmpty()
                && !demand.followsQueue()
                && demand.schedules().isEmpty()
                && scenario.alarms().isEmpty()) {
            throw new BadInput("pool " + pool.name()
                    + " would never grow; give it github, buildkite, demand.queue, a schedule or min"
                    + (demand.alarms().isEmpty() ? "" : ", or say when its alarms fire in a --scenario file"));
        }
        cloud = new SimAccount(trace.start());
        ledger = new BillingLedger(cloud, pool, scenario);
        cloud.listeners.add(ledger);
        ScenarioSetup.createPoolResources(cloud, pool, scenario.zones());
        stack = ScenarioSetup.createStack(cloud, scenario.zones(), decorator);
        // A replayed stack has no secret of an earlier release to move.
        stack.eventBridge.disabledSchedules.add("SecretsRule");
        ci = new SimConnections(stack).serve(pool);
        ci.listeners.add(ledger);
        ScenarioSetup.apply(scenario, trace, cloud, pool, ci);
        deploy();
    }

    public ReplayResult run(DoubleConsumer progressFrom0To1) {
        ci.play(trace, (index, job) -> cache.assignBranch(pool, index, job));
        long hours = trace.period().toHours();
        Instant start = cloud.now();
        for (long hour = 1; hour <= hours; hour++) {
            cloud.clock.run(Duration.between(cloud.now(), start.plus(ofHours(hour))));
            ledger.endHour();
            progressFrom0To1.accept((double) hour / hours);
        }
        cloud.clock.runUntil(() -> ci.started() == trace.jobs().size(), GRACE_PERIOD);
        Instant end = cloud.now();
        ci.incidents.endAll();
        stack.execute(Json.write(Map.of("pool", pool.name(), "retire", true)));
        boolean emptied = cloud.clock.runUntil(() -> ledger.held() == 0, GRACE_PERIOD);
        if (!stack.telemetry.unexpectedErrors.isEmpty()) {
            throw stack.telemetry.unexpectedErrors.get(0);
        }
        if (!emptied) {
            throw new IllegalStateException(
                    "the pool still held something " + GRACE_PERIOD.toDays() + " days after it was retired");
        }
        boolean mac = pool.kind() == PoolKind.MAC;
        AwsBehaviour aws = cloud.behaviour;
        List<Job> ran = new ArrayList<>();
        List<Job> cold = new ArrayList<>();
        for (Job job : trace.jobs()) {
            boolean wasCold = ci.coldStarts.wasCold(ran.size() + 1);
            ran.add(wasCold ? job.slowedBy(ci.coldStarts.slowdown) : job);
            if (wasCold) {
                cold.add(job);
            }
        }
        Trace jobs = trace.withJobs(ran);
        Run run = new Run(
                        "macfleet",
                        "",
                        ledger.score(trace, end),
                        ledger.ledger(),
                        (mac ? aws.macBoot : aws.fleetBoot).plus(downloads),
                        mac ? aws.scrub : Duration.ZERO)
                .plusBuildHours(jobs.runningHours() - historyHours, pool.waitCostPerHour());
        // The Savings Plan goes unused at the end only because the replay has retired the pool, so that alert is
        // dropped.
        List<RecordingTelemetry.SentAlert> alerts = stack.telemetry.alerts.stream()
                .filter(alert -> !(alert.at().isAfter(end) && alert.codes().equals(List.of("savings-plan"))))
                .toList();
        return new ReplayResult(run, jobs, trace.withJobs(cold), ledger.bill(trace), ci.killed(), alerts);
    }

    /** The pool is deployed alone, without the others of its file. */
    private void deploy() {
        stack.deployments.deploy("pools: {}");
        Services services = stack.operator();
        Deployment empty = services.table().deployment().orElseThrow();
        Deployment deployment = Deployer.successor(empty, List.of(pool), empty.configVersion(), empty.stack());
        String problem = new LaunchSpecResolver(services.ec2())
                .check(stack.name, pool, deployment, services.instanceTypes(), cloud.now())
                .problem();
        if (problem != null) {
            throw new BadInput("pool " + pool.name() + " cannot launch: " + problem);
        }
        services.connectors().saveAgentConfigs(List.of(pool));
        services.table().saveDeployment(deployment);
        services.connectors()
                .saveRoutes(Routes.of(
                        stack.httpApi.url(),
                        new Routes.AgentApi(
                                stack.httpApi.agentUrl(),
                                LaunchResources.roleId(ResolvedTemplate.roleArn("LinuxRole"))),
                        List.of(pool)));
        stack.httpApi.disabled = pool.connector().isEmpty();
    }

    /** A history is in the past, so the pool acts even if it only observes today, and its Savings Plan never ends. */
    private static PoolSettings replayed(PoolSettings given) {
        return PoolVariants.active(given.savingsPlan()
                .map(plan -> PoolVariants.withSavingsPlan(
                        given, new SavingsPlan(plan.hosts(), plan.discount(), AFTER_ANY_HISTORY, plan.kind())))
                .orElse(given));
    }
}

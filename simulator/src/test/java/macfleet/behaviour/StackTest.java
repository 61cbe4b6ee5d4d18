package macfleet.behaviour;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import macfleet.config.PoolSettings;
import macfleet.config.parse.PoolsFile;
import macfleet.sim.ci.Incident;
import macfleet.sim.ci.SimCiSystem;
import macfleet.sim.ci.SimConnections;
import macfleet.sim.cloud.AccountListener;
import macfleet.sim.cloud.CapacityLimits;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimHost;
import macfleet.sim.cloud.SimImage;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.sdk.FaultInjector;
import macfleet.sim.sdk.SimTransport;
import macfleet.sim.stack.ClientDecorator;
import macfleet.sim.stack.RecordingTelemetry;
import macfleet.sim.stack.SimulatedStack;
import macfleet.sim.stepfunctions.Execution;
import macfleet.state.Reason;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import software.amazon.awssdk.core.SdkRequest;

/**
 * A stack in a fresh account, at midnight on a Monday. Every test that builds on it also fails on an unexpected
 * exception in a function, on a call that IAM refused, and on a killed build.
 */
abstract class StackTest {
    static final Instant MONDAY = Instant.parse("2026-03-02T00:00:00Z");
    static final String QUEUE =
            "demand: {queue: {queued: {namespace: CI, metric: Queued}, running: {namespace: CI, metric: Running}}}";
    static final String GROUP = SimAccount.arn("resource-groups", "group/macs");
    static final String ZONE_A = "us-east-1a";
    static final String ZONE_B = "us-east-1b";
    static final String ZONE_C = "us-east-1c";

    final SimAccount cloud = new SimAccount(MONDAY);
    final SimTransport transport = new SimTransport(cloud);
    final List<SimHost> allocated = new ArrayList<>();
    final List<SimInstance> launched = new ArrayList<>();
    final List<SdkRequest> requests = new ArrayList<>();
    final List<Execution> executions = new ArrayList<>();
    final Map<String, String> parameters = new HashMap<>();

    SimulatedStack stack;

    /** The CI system of the first pool that was deployed. */
    SimCiSystem ci;

    /** Those of the first pool and of every pool with a connector, by name. */
    final Map<String, SimCiSystem> ciSystems = new HashMap<>();

    int expectedKilledJobs;

    private SimConnections connections;

    @BeforeEach
    void watch() {
        transport.requestListeners.add(requests::add);
        cloud.listeners.add(new AccountListener() {
            @Override
            public void allocated(SimHost host) {
                allocated.add(host);
            }

            @Override
            public void launched(SimInstance instance) {
                launched.add(instance);
            }
        });
    }

    @AfterEach
    void nothingElseWentWrong() {
        assertThat(transport.denials).isEmpty();
        assertThat(stack == null ? List.of() : stack.telemetry.unexpectedErrors).isEmpty();
        assertThat(ci == null ? 0 : ci.killed()).as("builds killed").isEqualTo(expectedKilledJobs);
    }

    /** The config of one Mac pool, {@code ios}. */
    static String mac(String settings) {
        return pool("ios", "kind: mac, instanceTypes: [mac2-m2.metal, mac2.metal]", settings);
    }

    /** The config of one fleet pool, {@code linux}. */
    static String fleet(String settings) {
        return pool("linux", "kind: fleet, instanceTypes: [m7i.large, c6i.large]", settings);
    }

    /** A pool's {@code github} or {@code buildkite} section, for jobs with this label or queue. */
    static String connector(String system, String label) {
        return system + ": {organization: example, "
                + (system.equals("github") ? "labels: [" + label + "]" : "cluster: default, queue: " + label) + "}";
    }

    private static String pool(String name, String defaults, String settings) {
        return "defaults: {" + defaults + ", drain: {command: /usr/local/bin/stop-agent}}\npools:\n  " + name + ": {"
                + settings + "}\n";
    }

    void deploy(String yaml) {
        if (stack == null) {
            stack = new SimulatedStack(transport, "macfleet", parameters, ClientDecorator.NONE);
            stack.executions.startListeners.add(executions::add);
            connections = new SimConnections(stack);
        }
        stack.deployments.deploy(yaml);
        for (PoolSettings pool :
                PoolsFile.parse(yaml, "pools.yaml", SimAccount.REGION, stack.deployments.configFolder)) {
            if (ci == null || pool.connector().isPresent()) {
                SimCiSystem served = ciSystems.computeIfAbsent(pool.name(), name -> connections.serve(pool));
                ci = ci == null ? served : ci;
            }
        }
    }

    /** Adds a version of a launch template. */
    void template(String name, String architecture, SimImage.Defect defect) {
        String image = cloud.resources.addImage(architecture, defect);
        cloud.resources.addTemplate(name, data -> data.imageId(image));
    }

    void minutes(long count) {
        cloud.clock.run(ofMinutes(count));
    }

    void hours(long count) {
        minutes(60 * count);
    }

    /** Starts the state machine by hand, with ' for ", and waits for its end. */
    Execution execute(String input) {
        return stack.execute(input.replace('\'', '"'));
    }

    /** Keeps this many machines busy. */
    void submit(int jobs, Duration each) {
        for (int job = 0; job < jobs; job++) {
            ci.submit(each);
        }
    }

    List<SimHost> hosts() {
        return cloud.hosts.held();
    }

    List<SimInstance> machines() {
        return cloud.instances.alive();
    }

    List<SimInstance> ready() {
        return machines().stream().filter(SimInstance::takesJobs).toList();
    }

    <T> List<T> requests(Class<T> type) {
        return requests.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The texts of the messages that were sent with this reason. */
    List<String> alerts(Reason reason) {
        return stack.telemetry.alerts.stream()
                .filter(alert -> alert.subject().contains(reason.code()))
                .map(RecordingTelemetry.SentAlert::text)
                .toList();
    }

    /** Injects a fault into the next few attempts at one API action. */
    void injectFault(String action, FaultInjector.Fault fault, int times) {
        AtomicInteger left = new AtomicInteger(times);
        transport.faults = new FaultInjector() {
            @Override
            public Fault onCall(String called) {
                return called.equals(action) && left.getAndDecrement() > 0 ? fault : Fault.NONE;
            }
        };
    }

    void shortage(CapacityLimits.CapacityType capacityType, String type, String zone) {
        cloud.capacity.shortages.put(new CapacityLimits.Shortage(capacityType, type, zone), 0);
    }

    /** Starts an incident in the first pool now. With a null length it never ends. */
    void incident(Incident.Kind kind, int count, Duration lasts) {
        ci.incidents.schedule(new Incident(kind, count, null, Duration.ZERO, lasts));
    }

    /** Has AWS refuse every call of one action. */
    void refuse(String action) {
        transport.faults = new FaultInjector() {
            @Override
            public Optional<String> outage(String called) {
                return Optional.of("AccessDeniedException").filter(code -> called.equals(action));
            }
        };
    }

    /** From midnight, days with a 20-minute job every 10 minutes from 09:00 to 18:00. Returns the most hosts held. */
    int workDays(int days) {
        int peak = 0;
        for (int slot = 0; slot < days * 24 * 6; slot++) {
            submit(slot / 6 % 24 >= 9 && slot / 6 % 24 < 18 ? 1 : 0, ofMinutes(20 + slot % 7));
            minutes(10);
            peak = Math.max(peak, hosts().size());
        }
        return peak;
    }
}

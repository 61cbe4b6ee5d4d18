package macfleet.benchmark;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.BooleanSupplier;
import macfleet.cli.terminal.Failure;
import macfleet.sim.ci.SimCiSystem;
import macfleet.sim.ci.SimConnections;
import macfleet.sim.ci.github.SimGitHub;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.sdk.SimTransport;
import macfleet.sim.stack.SimulatedStack;

/** A simulated stack with one Linux pool on the GitHub connector. It has run one job, so its launches are no longer limited to a canary. */
final class GitHubFleet {
    final SimAccount cloud = new SimAccount(BenchmarkPools.MONDAY);
    final TableUsage table = new TableUsage();
    final SimulatedStack stack = new SimulatedStack(new SimTransport(cloud), "macfleet", Map.of(), table);
    final SimCiSystem ci;
    final SimGitHub github;

    GitHubFleet(int max) {
        this(max, "");
    }

    /** Waiting is worth so little that no spare is kept, so each job needs a launch, and the pool empties after it. */
    static GitHubFleet withoutSpares(int max) {
        return new GitHubFleet(max, "    waitCostPerHour: 0.001\n");
    }

    private GitHubFleet(int max, String settings) {
        cloud.behaviour.fleetBoot = ofMinutes(1);
        String yaml = BenchmarkPools.gitHub("fleet", "m7i.large", max) + "    prices: {m7i.large: 0.1008}\n" + settings;
        ci = new SimConnections(stack).serve(BenchmarkPools.read(yaml).get(0));
        github = (SimGitHub) ci.server();
        stack.deployments.deploy(yaml);
        ci.submit(ofMinutes(1));
        runUntilEmpty();
    }

    /** Ends at the start of an hour, with no job and no machine. */
    void runUntilEmpty() {
        await(() -> ci.queued() == 0 && cloud.instances.alive().isEmpty(), "The pool did not empty");
        cloud.clock.run(Duration.between(
                cloud.now(), cloud.now().truncatedTo(ChronoUnit.HOURS).plus(ofHours(1))));
    }

    void await(BooleanSupplier done, String otherwise) {
        if (!cloud.clock.runUntil(done, ofHours(6))) {
            throw new Failure(otherwise + " within six simulated hours.");
        }
    }
}

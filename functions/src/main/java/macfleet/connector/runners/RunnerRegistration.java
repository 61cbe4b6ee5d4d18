package macfleet.connector.runners;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import macfleet.Json;
import macfleet.ci.CiException;
import macfleet.ci.CiSystem;
import macfleet.ci.Encryption;
import macfleet.ci.RateLimit;
import macfleet.ci.RunnerCredential;
import macfleet.ci.RunnerId;
import macfleet.ci.RunnerRemoval;
import macfleet.config.ConnectorSettings;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorTable;
import macfleet.state.Decision;
import macfleet.state.Reason;
import macfleet.state.runner.AgentAccess;
import macfleet.state.runner.IssuedRunner;
import macfleet.state.runner.PreregisteredRunner;
import macfleet.state.runner.SlotRecord;

/**
 * Registers runners with a CI system and removes them, within its rate limits. A machine's runner is usually registered when the machine
 * asks for it. If more machines are booting than the limit has room for, registering starts at their launch, so that
 * the limit's first period passes during the boot.
 */
public record RunnerRegistration(ConnectorTable table, CiSystems systems) {
    /** No call is started after this long, so that {@link #preregister} ends before the runner function's timeout. */
    private static final Duration PREREGISTERING_TIME = Duration.ofSeconds(15);

    /**
     * Registers a runner for each of a pool's booting machines, and stores it for the machine's first request. It stops
     * at the rate limit, or when the CI system fails. The remaining machines get their runners when they ask.
     */
    public void preregister(
            String pool, List<String> machineIds, Supplier<Instant> clock, BiConsumer<String, Decision> log) {
        Instant deadline = clock.get().plus(PREREGISTERING_TIME);
        ConnectorSettings settings = table.routes().givingRunnersTo(pool).orElse(null);
        try {
            for (String machineId : machineIds) {
                if (settings != null && clock.get().isBefore(deadline) && needsFirstRunner(machineId)) {
                    preregister(machineId, settings, clock.get());
                }
            }
        } catch (CiException e) {
            log.accept(
                    pool,
                    new Decision(
                            Reason.ON_ITS_WAY,
                            "Some new machines get their runners only after they boot. " + e.getMessage()));
        }
    }

    private boolean needsFirstRunner(String machineId) {
        return table.preregistered.get(machineId).isEmpty()
                && table.reports.get(machineId).map(SlotRecord::runner).isEmpty();
    }

    private void preregister(String machineId, ConnectorSettings settings, Instant now) {
        RunnerCredential credential = register(machineId, settings, now);
        RunnerId runner = credential.runner();
        String ciphertext = Encryption.encrypt(Json.write(credential), keyId(runner), systems.credentials(settings));
        // Lambda can deliver an event twice, and both invocations may have registered a runner for this machine.
        if (!table.preregistered.replace(
                machineId, null, new PreregisteredRunner(IssuedRunner.of(runner, settings, now), ciphertext))) {
            systems.of(settings).removeRunner(settings, runner);
        }
    }

    /** The runner that was registered at a machine's launch, if the machine has had none and that one still suits its pool. */
    Optional<RunnerCredential> findPreregistered(
            String slot, SlotRecord report, AgentAccess access, ConnectorSettings wanted) {
        if (report.runner() != null) {
            return Optional.empty();
        }
        return table.preregistered
                .get(slot)
                .filter(stored -> !stored.expired(report.at())
                        && stored.runner().settings().equals(wanted)
                        && !access.renews(stored.runner()))
                .flatMap(stored -> Encryption.decrypt(
                        stored.ciphertext(), keyId(stored.runner().id()), systems.credentials(wanted)))
                .map(json -> Json.read(json, RunnerCredential.class));
    }

    /**
     * Registers a runner for a slot, which is a {@link SlotRecord#name}.
     *
     * @throws CiException also if the rate limit has no room, with the time at which it will have
     */
    RunnerCredential register(String slot, ConnectorSettings settings, Instant now) {
        CiSystem<ConnectorSettings> system = systems.of(settings);
        system.createRunnerLimit(settings).ifPresent(limit -> acquire(limit, "new runners", now));
        return system.createRunner(
                settings, slot.replace('/', '-') + "-" + Long.toString(now.toEpochMilli(), Character.MAX_RADIX));
    }

    /**
     * Removes a runner unless it has a job.
     *
     * @throws CiException as {@link #register} does
     */
    RunnerRemoval remove(IssuedRunner runner, Instant now) {
        CiSystem<ConnectorSettings> system = systems.of(runner.settings());
        system.removeRunnerLimit(runner.settings()).ifPresent(limit -> acquire(limit, "removed runners", now));
        return system.removeRunner(runner.settings(), runner.id());
    }

    private void acquire(RateLimit limit, String counted, Instant now) {
        table.rateLimiter.acquireOrRetryAt(limit, now).ifPresent(retryAt -> {
            throw new CiException(
                    "It waits for the CI system's limit of " + limit.calls() + " " + counted + " in "
                            + limit.period().toSeconds() + " seconds.",
                    retryAt);
        });
    }

    private static String keyId(RunnerId runner) {
        return runner.name() + "/" + runner.id();
    }
}

package macfleet.connector;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import macfleet.aws.AgentScripts;
import macfleet.aws.RunCommandControl;
import macfleet.config.ConnectorSettings;
import macfleet.config.PoolSettings;
import macfleet.model.CommandStatus;
import macfleet.model.Reading;
import macfleet.port.RunnerControl;
import macfleet.state.SentCommand;

/** Controls machines through their agents. A probe installs the agent, which also upgrades and restarts it. */
public record AgentControl(ConnectorTable table, RunCommandControl commands) implements RunnerControl {
    private static final Duration INSTALL_TIMEOUT = Duration.ofMinutes(5);

    /** An install with no result by then never ran. */
    private static final Duration INSTALL_OVERDUE = Duration.ofMinutes(10);

    private static final Pattern KEY_HASH = Pattern.compile("(?m)^key-sha256=([0-9a-f]{64})$");

    @Override
    public Reading<Set<String>> online(List<String> machineIds) {
        return commands.online(machineIds);
    }

    /** The machine is refused new runners first. The command only waits until it has seen that and runs no job. */
    @Override
    public SentCommand drain(PoolSettings pool, String machineId, Instant now) {
        change(pool, machineId, now, access -> access.draining(true));
        return commands.send(
                machineId,
                "macfleet drain",
                AgentScripts.drain(),
                requireNonNull(pool.drain()).timeout(),
                now);
    }

    @Override
    public SentCommand checkDrain(String machineId, Instant now) {
        return commands.checkDrain(machineId, now);
    }

    @Override
    public SentCommand probe(PoolSettings pool, String machineId, Instant now) {
        ConnectorSettings connector = pool.connector().orElseThrow();
        String endpoint = table.routes().endpoint();
        SentCommand command = commands.send(
                machineId,
                "macfleet install",
                AgentScripts.install(
                        endpoint, machineId, connector.jobs().instanceRole(), AgentAccess.slots(connector)),
                INSTALL_TIMEOUT,
                now);
        change(pool, machineId, now, access -> access.installing(AgentAccess.agentId(endpoint, connector), command));
        return command;
    }

    @Override
    public Reading<CommandStatus> status(String machineId, SentCommand command) {
        return commands.status(machineId, command);
    }

    /** Stores the key hashes that installs have printed, and revokes the access of machines that are no longer {@code live}. */
    public void updateAccess(BiPredicate<String, String> live, Instant now) {
        table.access.all().forEach((machineId, access) -> {
            if (!live.test(access.pool(), machineId)) {
                // A machine that was adopted a moment ago is not in the state that the caller read.
                if (now.isAfter(access.since().plus(INSTALL_OVERDUE))) {
                    RunnerReport.names(machineId).forEach(table.reports::delete);
                    table.access.delete(machineId);
                }
            } else if (access.install() != null) {
                readInstall(machineId, access.install(), now);
            }
        });
    }

    private void readInstall(String machineId, SentCommand install, Instant now) {
        CommandStatus status = commands.status(machineId, install).value().orElse(CommandStatus.UNREADABLE);
        Optional<String> hash = status != CommandStatus.SUCCEEDED
                ? Optional.empty()
                : commands.output(machineId, install)
                        .value()
                        .flatMap(output -> KEY_HASH.matcher(output)
                                .results()
                                .map(match -> match.group(1))
                                .findFirst());
        if (hash.isPresent() || status.failed() || now.isAfter(install.sentAt().plus(INSTALL_OVERDUE))) {
            table.access.update(
                    machineId,
                    latest -> latest.filter(access -> install.equals(access.install()))
                            .map(access -> access.installEnded(hash.orElse(null)))
                            .orElse(null));
        }
    }

    private void change(PoolSettings pool, String machineId, Instant now, UnaryOperator<AgentAccess> change) {
        table.access.update(
                machineId,
                before -> change.apply(before.filter(access -> access.pool().equals(pool.name()))
                        .orElse(AgentAccess.none(pool.name(), now))));
    }
}

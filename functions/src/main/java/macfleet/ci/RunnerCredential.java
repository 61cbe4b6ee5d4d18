package macfleet.ci;

import java.util.Map;

/**
 * What a machine needs to start one runner, apart from the {@link RunnerArchive}.
 *
 * @param system the CI system's name, by which the agent finds its script
 * @param secret a just-in-time configuration; empty if the runner is to wait for a {@link JobToken}
 * @param options more keys of the agent's reply, which only that script reads
 */
public record RunnerCredential(RunnerId runner, String system, String secret, Map<String, String> options) {
    @Override
    public String toString() {
        return "the credential of " + runner.name();
    }
}

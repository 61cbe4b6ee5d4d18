package macfleet.state.runner;

import java.time.Duration;
import java.time.Instant;

/**
 * A runner that was registered with the CI system while its machine was still booting.
 *
 * @param ciphertext its credential, encrypted under the connection's secret
 */
public record PreregisteredRunner(IssuedRunner runner, String ciphertext) {
    /** GitHub may drop a runner that stays offline, so a machine that takes longer to ask gets a new one. */
    private static final Duration HANDED_OUT_FOR = Duration.ofMinutes(5);

    public boolean expired(Instant now) {
        return now.isAfter(runner.issuedAt().plus(HANDED_OUT_FOR));
    }
}

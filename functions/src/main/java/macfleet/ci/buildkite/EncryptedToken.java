package macfleet.ci.buildkite;

import java.time.Instant;
import java.util.Optional;
import macfleet.ci.Encryption;

/** An agent token as the table keeps it, encrypted under the API access token. */
record EncryptedToken(String id, String ciphertext, Instant expiresAt) {
    static EncryptedToken of(AgentTokens.Token token, String apiToken) {
        return new EncryptedToken(
                token.id(), Encryption.encrypt(token.value(), token.id(), apiToken), token.expiresAt());
    }

    /** Empty if it was stored under another API access token. */
    Optional<String> decrypt(String apiToken) {
        return Encryption.decrypt(ciphertext, id, apiToken);
    }
}

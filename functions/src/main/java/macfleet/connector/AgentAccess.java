package macfleet.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import macfleet.aws.AgentScripts;
import macfleet.config.ConnectorSettings;
import macfleet.config.VmSettings;
import macfleet.state.SentCommand;
import org.jspecify.annotations.Nullable;

/**
 * What a machine may ask the runner function for. That function can read this and cannot change it.
 *
 * @param installed identifies the agent that was last sent to it
 * @param install the command that sent it, until its output has been read
 * @param keyHash the SHA-256 of the machine's key, in hex
 */
public record AgentAccess(
        String pool,
        Instant since,
        String installed,
        @Nullable SentCommand install,
        @Nullable String keyHash,
        boolean draining) {
    static AgentAccess none(String pool, Instant now) {
        return new AgentAccess(pool, now, "", null, null, false);
    }

    /** Changes whenever a machine needs the agent to be installed again. */
    static String agentId(String endpoint, ConnectorSettings connector) {
        return AgentScripts.version() + " " + connector.jobs().instanceRole() + " " + slots(connector) + " " + endpoint;
    }

    static int slots(ConnectorSettings connector) {
        VmSettings vms = connector.jobs().vms();
        return vms == null ? 0 : vms.perMac();
    }

    AgentAccess installing(String agentId, SentCommand command) {
        return new AgentAccess(pool, since, agentId, command, keyHash, draining);
    }

    /** An install that failed gives no hash, and leaves the earlier key working. */
    AgentAccess installEnded(@Nullable String hash) {
        return new AgentAccess(
                pool, since, hash == null ? "" : installed, null, hash == null ? keyHash : hash, draining);
    }

    AgentAccess draining(boolean value) {
        return new AgentAccess(pool, since, installed, install, keyHash, value);
    }

    boolean accepts(String key) {
        return keyHash != null
                && MessageDigest.isEqual(keyHash.getBytes(UTF_8), sha256(key).getBytes(UTF_8));
    }

    private static String sha256(String key) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}

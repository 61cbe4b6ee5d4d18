package macfleet.sim.ci.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;

import com.fasterxml.jackson.databind.JsonNode;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.RSAKeyGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import macfleet.Json;
import macfleet.ci.github.GitHubApp;
import org.apache.commons.lang3.StringUtils;

/** A GitHub App's credentials, as GitHub checks them: its signed tokens, and its installation's. */
final class SimGitHubAuth {
    static final String APP_ID = "1234";

    private static final KeyPair KEYS = generate();
    private static final Duration LONGEST_JWT = ofMinutes(10);

    private final Map<String, SimToken> installationTokens = new HashMap<>();
    private String lastJwt = "";
    private Instant lastJwtExpires = Instant.MIN;

    static GitHubApp app() {
        return new GitHubApp(
                APP_ID,
                "-----BEGIN PRIVATE KEY-----\n"
                        + Base64.getMimeEncoder(64, new byte[] {'\n'})
                                .encodeToString(KEYS.getPrivate().getEncoded()) + "\n-----END PRIVATE KEY-----\n");
    }

    void issue(String secret, SimToken token, Instant now) {
        installationTokens.values().removeIf(old -> now.isAfter(old.expires()));
        installationTokens.put(secret, token);
    }

    Optional<SimToken> token(String secret, Instant now) {
        return Optional.ofNullable(installationTokens.get(secret)).filter(token -> now.isBefore(token.expires()));
    }

    List<SimToken> tokens() {
        return List.copyOf(installationTokens.values());
    }

    boolean isApp(String jwt, Instant now) {
        if (!jwt.equals(lastJwt)) {
            if (StringUtils.countMatches(jwt, '.') != 2 || !signed(jwt)) {
                return false;
            }
            JsonNode claims = Json.read(
                    new String(Base64.getUrlDecoder().decode(StringUtils.substringBetween(jwt, ".")), UTF_8),
                    JsonNode.class);
            Instant expires = Instant.ofEpochSecond(claims.path("exp").asLong());
            if (!claims.path("iss").asText().equals(APP_ID)
                    || claims.path("iat").asLong() > now.getEpochSecond()
                    || expires.isAfter(now.plus(LONGEST_JWT))) {
                return false;
            }
            lastJwt = jwt;
            lastJwtExpires = expires;
        }
        return now.isBefore(lastJwtExpires);
    }

    private static boolean signed(String jwt) {
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initVerify(KEYS.getPublic());
            signature.update(StringUtils.substringBeforeLast(jwt, ".").getBytes(UTF_8));
            return signature.verify(Base64.getUrlDecoder().decode(StringUtils.substringAfterLast(jwt, ".")));
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    /** The key is shorter than GitHub's and has a smaller exponent, because a replay signs thousands of tokens. */
    private static KeyPair generate() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(new RSAKeyGenParameterSpec(512, RSAKeyGenParameterSpec.F0));
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}

package macfleet.ci;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts a credential for the table, under the CI system's secret with which it was created. So only someone who
 * could create such a credential anyway can read it, and no function needs the right to write secrets.
 */
public final class Encryption {
    private Encryption() {}

    /** {@code id} must name no other credential. Each id has a key of its own, which is why the nonce can be fixed. */
    public static String encrypt(String credential, String id, String secret) {
        try {
            byte[] bytes = cipher(Cipher.ENCRYPT_MODE, id, secret).doFinal(credential.getBytes(UTF_8));
            return Base64.getEncoder().encodeToString(bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Empty if it was encrypted under another id or secret. */
    public static Optional<String> decrypt(String ciphertext, String id, String secret) {
        try {
            byte[] bytes = cipher(Cipher.DECRYPT_MODE, id, secret)
                    .doFinal(Base64.getDecoder().decode(ciphertext));
            return Optional.of(new String(bytes, UTF_8));
        } catch (AEADBadTagException e) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Cipher cipher(int mode, String id, String secret) throws GeneralSecurityException {
        Mac derivation = Mac.getInstance("HmacSHA256");
        derivation.init(new SecretKeySpec(("macfleet " + secret).getBytes(UTF_8), "HmacSHA256"));
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(derivation.doFinal(id.getBytes(UTF_8)), "AES"),
                new GCMParameterSpec(128, new byte[12]));
        return cipher;
    }
}

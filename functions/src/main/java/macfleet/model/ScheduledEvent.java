package macfleet.model;

import java.time.Instant;
import macfleet.Formats;

/** A retirement, stop, reboot or maintenance that EC2 has announced for a machine, by its event code. */
public record ScheduledEvent(String code, Instant notBefore) {
    public String describe() {
        return "EC2 has scheduled " + code + " for " + Formats.time(notBefore);
    }
}

package macfleet.cli.jobs;

import java.time.Instant;
import macfleet.Formats;

/** When the exported jobs were queued, in whole seconds. {@code until} is exclusive. */
record ExportPeriod(Instant from, Instant until) {
    boolean contains(Instant time) {
        return !time.isBefore(from) && time.isBefore(until);
    }

    String describe() {
        return "from " + Formats.time(from) + " to " + Formats.time(until);
    }
}

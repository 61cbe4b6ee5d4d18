package macfleet.connector;

import java.time.Instant;
import macfleet.model.CiJob;
import org.jspecify.annotations.Nullable;

/**
 * A job, and the connection that it came through.
 *
 * @param endStoredAt when macfleet first heard that it had ended
 */
public record JobRow(String connection, CiJob job, @Nullable Instant endStoredAt) {
    public JobRow(String connection, CiJob job) {
        this(connection, job, null);
    }

    String key() {
        return key(connection, job.id());
    }

    /** Leaves out a Buildkite job's build number, so that the id which Buildkite shows is enough to find it. */
    static String key(String connection, String id) {
        return connection + "/" + id.substring(id.lastIndexOf(':') + 1);
    }
}

package macfleet.connector;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import macfleet.ci.Secrets;
import macfleet.ci.github.WebhookSignature;
import macfleet.ci.github.WorkflowJobEvents;
import macfleet.model.CiJob;
import org.jspecify.annotations.Nullable;

/** Takes GitHub's webhooks. {@code wake} has the trigger look at the pools now. */
public record Webhooks(ConnectorTable table, Secrets secrets, Runnable wake) {
    /** A burst of jobs wakes the trigger this often. */
    private static final Duration WAKE_EVERY = Duration.ofSeconds(10);

    public HttpReply receive(String connection, String event, @Nullable String signature, byte[] body, Instant now) {
        Routes routes = table.routes();
        List<String> keys = routes.using(connection).isEmpty()
                ? List.of()
                : secrets.get(Secrets.webhook(connection)).stream()
                        .flatMap(String::lines)
                        .filter(key -> !key.isBlank())
                        .toList();
        if (!WebhookSignature.valid(body, signature, keys)) {
            return HttpReply.UNAUTHORIZED;
        }
        Optional<CiJob> job = event.equals("workflow_job") ? WorkflowJobEvents.parse(body) : Optional.empty();
        if (job.isEmpty() || !routes.concerns(connection, job.get())) {
            return new HttpReply(200, "ignored");
        }
        if (table.jobs.recordEvent(new JobRow(connection, job.get()), routes, now)
                && job.get().status() == CiJob.Status.QUEUED
                && !routes.poolsFor(connection, job.get()).isEmpty()
                && table.wakes.update(
                        "last",
                        last -> last.filter(now.minus(WAKE_EVERY)::isBefore).isPresent() ? null : now)) {
            wake.run();
        }
        return new HttpReply(202, "stored");
    }
}

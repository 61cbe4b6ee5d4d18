package macfleet.workflow.steps;

import java.util.Map;
import java.util.TreeMap;
import macfleet.aws.AwsError;
import macfleet.aws.AwsErrorKind;
import macfleet.aws.Ec2Lifecycle;
import macfleet.model.Tags;
import macfleet.state.Action;
import macfleet.state.Backoff;
import macfleet.state.BackoffKey;

/** Tags the Macs and hosts that have become a pool's. */
public final class ClaimStep {
    private ClaimStep() {}

    public static void run(StepContext step) {
        for (Action.Claim claim : step.plan().actions(Action.Claim.class)) {
            BackoffKey key = BackoffKey.claim(claim.id());
            if (step.backingOff(key) || !step.hasTime()) {
                continue;
            }
            Map<String, String> tags = new TreeMap<>(claim.id().startsWith("h-") ? step.pool.tags() : Map.of());
            tags.putAll(claim.tags());
            tags.put(Tags.POOL, Tags.owner(step.services.stack(), step.pool.name()));
            AwsError error =
                    new Ec2Lifecycle(step.services.ec2()).tag(claim.id(), tags).orElse(null);
            if (error == null) {
                step.did(claim.why());
                step.update(state -> state.with(state.backoffs()
                        .with(
                                key,
                                Backoff.of(
                                        Backoff.Kind.TAGS_CHANGED, claim.why().text(), step.now()))));
            } else if (error.kind() == AwsErrorKind.UNCLEAR) {
                throw step.retry(error.text());
            } else {
                step.backOff(key, Backoff.Kind.REFUSED, "EC2 would not tag " + claim.id() + " (" + error.text() + ")");
            }
        }
        step.save();
    }
}

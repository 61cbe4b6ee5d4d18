package macfleet.workflow.steps;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import macfleet.aws.AwsError;
import macfleet.aws.AwsErrorKind;
import macfleet.aws.Ec2Lifecycle;
import macfleet.state.Action;
import macfleet.state.Backoff;
import macfleet.state.BackoffKey;
import macfleet.state.HostRecord;

/** Releases hosts, and hands back those that are marked to keep, and all that a disowned pool has. */
public final class ReleaseStep {

    /** The most that UngroupResources takes. */
    private static final int UNGROUP_AT_ONCE = 10;

    /** Hosts that EC2 would not release while they are in a group. The state machine takes them out of it. */
    public record Ungroup(String group, List<String> hostArns) {}

    private ReleaseStep() {}

    public static Optional<Ungroup> run(StepContext step) {
        Ec2Lifecycle lifecycle = new Ec2Lifecycle(step.services.ec2());
        List<String> stuck = new ArrayList<>();
        for (Action.Release release : step.plan().actions(Action.Release.class)) {
            String id = release.id();
            HostRecord host = step.state().hosts().get(id);
            boolean done = host == null
                    ? !step.state().machines().byId().containsKey(id) || step.backingOff(BackoffKey.release(id))
                    : host.goneAt() != null;
            if (done || !step.hasTime()) {
                continue;
            }
            AwsError error = (release.handBack() ? lifecycle.handBack(id) : lifecycle.release(id)).orElse(null);
            if (error == null) {
                step.update(state -> host != null
                        ? state.withHost(id, host.gone(step.now()))
                        : state.with(state.backoffs()
                                .with(
                                        BackoffKey.release(id),
                                        Backoff.of(
                                                Backoff.Kind.TAGS_CHANGED,
                                                release.why().text(),
                                                step.now()))));
                step.did(release.why());
            } else if (error.kind() == AwsErrorKind.UNCLEAR) {
                throw step.retry(error.text());
            } else {
                // Any other error is retried after a backoff. The planner alerts if the release becomes overdue.
                step.backOff(
                        BackoffKey.release(id),
                        Backoff.Kind.NOT_RELEASABLE_YET,
                        id + " cannot be released yet: " + error.text());
                if (release.inGroup() && error.kind() == AwsErrorKind.BAD_REQUEST) {
                    stuck.add(id);
                }
            }
        }
        step.save();
        String group = step.state().purchases().hostGroup();
        if (stuck.isEmpty() || group == null) {
            return Optional.empty();
        }
        // A group and its hosts share a partition, a Region and an account.
        String prefix = group.replaceFirst(":resource-groups:", ":ec2:").replaceFirst(":group/.*", ":dedicated-host/");
        return Optional.of(new Ungroup(
                group,
                stuck.stream().limit(UNGROUP_AT_ONCE).map(id -> prefix + id).toList()));
    }
}

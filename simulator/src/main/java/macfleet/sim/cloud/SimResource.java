package macfleet.sim.cloud;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import macfleet.Lists;
import macfleet.model.Tags;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.ec2.model.Tag;

/** A host or an instance: something with tags and a bill, which EC2 describes as a {@code T}. */
public abstract class SimResource<T> {
    public final String id;
    public final String type;
    public final String zone;
    public final Instant createdAt;

    final SimAccount cloud;
    private final Map<String, String> tags;
    private final DescribeHistory<T> history = new DescribeHistory<>();
    private Duration billed = Duration.ZERO;
    private @Nullable Instant billedSince;

    SimResource(SimAccount cloud, String id, String type, String zone, Instant createdAt, Map<String, String> tags) {
        this.cloud = cloud;
        this.id = id;
        this.type = type;
        this.zone = zone;
        this.createdAt = createdAt;
        this.tags = new TreeMap<>(tags);
    }

    public abstract String arn();

    public abstract boolean billable();

    abstract T describe(List<Tag> tags);

    public Map<String, String> tags() {
        return Collections.unmodifiableMap(tags);
    }

    /** The value of its pool tag; empty if it has none. */
    public String owner() {
        return tags.getOrDefault(Tags.POOL, "");
    }

    public void tag(String key, String value) {
        tags.put(key, value);
        changed();
    }

    public void untag(String key) {
        tags.remove(key);
        changed();
    }

    public double billedHours() {
        return (billedSince == null ? billed : billed.plus(Duration.between(billedSince, cloud.now()))).toMillis()
                / 3_600_000.0;
    }

    /** The resource as a Describe call would have returned it at that time. */
    public @Nullable T asOf(Instant time) {
        return history.asOf(time);
    }

    void changed() {
        Instant now = cloud.now();
        if (billedSince != null) {
            billed = billed.plus(Duration.between(billedSince, now));
        }
        billedSince = billable() ? now : null;
        history.add(
                now,
                describe(Lists.map(
                        tags.entrySet(),
                        tag -> Tag.builder()
                                .key(tag.getKey())
                                .value(tag.getValue())
                                .build())));
    }
}

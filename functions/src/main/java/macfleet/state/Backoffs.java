package macfleet.state;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import macfleet.Lists;

/** A pool's recent backoffs, by the text of their {@link BackoffKey}. */
public record Backoffs(Map<String, Backoff> byKey) {
    /** An error within this long of a backoff's end counts as consecutive, and keeps its {@code since}. */
    private static final Duration REMEMBERED = Duration.ofMinutes(30);

    public Optional<Backoff> active(BackoffKey key, Instant now) {
        return byKey.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(byKey.get(key.text())).filter(backoff -> now.isBefore(backoff.until()));
    }

    public boolean blocks(BackoffKey key, Instant now) {
        return active(key, now).isPresent();
    }

    /** Whether it is active, or has only just ended. */
    public boolean recent(BackoffKey key) {
        return byKey.containsKey(key.text());
    }

    /** Why purchases have lately found no capacity. A quota comes first, since only a person can raise it. */
    public Optional<Decision> whyShort() {
        for (Backoff.Kind kind : List.of(Backoff.Kind.QUOTA, Backoff.Kind.SHORTAGE, Backoff.Kind.FLEET_SHORTAGE)) {
            for (Backoff backoff : byKey.values()) {
                if (backoff.kind() == kind) {
                    return Optional.of(backoff.why());
                }
            }
        }
        return Optional.empty();
    }

    /** The code for a note that every way of buying is backing off. */
    public Reason shortageCode() {
        return Lists.anyMatch(byKey.values(), backoff -> backoff.kind() == Backoff.Kind.QUOTA)
                ? Reason.QUOTA
                : Reason.SHORTAGE;
    }

    public Backoffs with(BackoffKey key, Backoff next) {
        Instant since = byKey.getOrDefault(key.text(), next).since();
        return new Backoffs(Maps.with(byKey, key.text(), new Backoff(next.kind(), next.why(), since, next.until())));
    }

    public Backoffs forgetOld(Instant now) {
        return new Backoffs(Maps.filter(
                byKey, (key, backoff) -> now.isBefore(backoff.until().plus(REMEMBERED))));
    }
}

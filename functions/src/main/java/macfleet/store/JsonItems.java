package macfleet.store;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Items of one type under one key prefix. One that is damaged reads as absent, and may be replaced. One of a newer
 * format, or with no version, reads as absent too, but a write over it throws {@link UnreadableItem}.
 */
public final class JsonItems<T> {
    private static final int MOST_CACHED = 10_000;

    /** Each failed attempt means that another writer succeeded, and few writers share an item. */
    private static final int MOST_ATTEMPTS = 100;

    private final StateStore store;
    private final String prefix;
    private final Class<T> type;

    /** Each item as it was last read or written. Most are as they were a minute ago, and are not parsed again. */
    private final Map<String, StateStore.Item> lastSeen = new ConcurrentHashMap<>();

    public JsonItems(StateStore store, String prefix, Class<T> type) {
        this.store = store;
        this.prefix = prefix;
        this.type = type;
    }

    public Optional<T> get(String name) {
        return store.get(prefix + name).flatMap(this::ifReadable);
    }

    /** By name, in key order. */
    public Map<String, T> all() {
        return startingWith("");
    }

    /** Like {@link #all}, for the names that start with some text. */
    public Map<String, T> startingWith(String start) {
        Map<String, T> values = new LinkedHashMap<>();
        for (StateStore.Item item : store.list(start.isEmpty() ? prefix : prefix + start)) {
            Optional<T> value = ifReadable(item);
            if (value.isPresent()) {
                values.put(item.key().substring(prefix.length()), value.get());
            }
        }
        return values;
    }

    /** Tries the version that this process last saw, and reads the item only if someone else has written it since. */
    public void put(String name, T value) {
        StateStore.Item known = lastSeen.get(prefix + name);
        if (known == null || value.equals(known.content().value(type)) || !write(name, known.version(), value)) {
            update(name, before -> value);
        }
    }

    /** Writes the item only if it still has the {@code expected} value, which is null for none, and tells whether it did. */
    public boolean replace(String name, @Nullable T expected, T value) {
        StateStore.Item known = lastSeen.get(prefix + name);
        return (known != null && known.content().value(type).equals(expected) && write(name, known.version(), value))
                || update(name, latest -> latest.equals(Optional.ofNullable(expected)) ? value : null);
    }

    /** Applies a change to the latest value, and tells whether it wrote. A change that returns null writes nothing. */
    public boolean update(String name, Function<Optional<T>, @Nullable T> change) {
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            Optional<StateStore.Item> item = store.get(prefix + name);
            Optional<T> before = item.flatMap(this::ifReadable);
            T after = change.apply(before);
            if (after == null || before.equals(Optional.of(after))) {
                return false;
            }
            item.ifPresent(JsonItems::checkAttributes);
            if (write(name, item.map(StateStore.Item::version).orElse(StateStore.ABSENT), after)) {
                return true;
            }
        }
        throw keepsChanging(name);
    }

    /** Writes an item unless it exists, and tells whether it wrote. */
    public boolean putExpiring(String name, T value, Instant expires) {
        return store.putExpiring(prefix + name, ItemBody.ofValue(value), expires);
    }

    public void delete(String name) {
        StateStore.Item known = lastSeen.remove(prefix + name);
        if (known != null && store.delete(prefix + name, known.version())) {
            return;
        }
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            Optional<StateStore.Item> item = store.get(prefix + name);
            item.ifPresent(JsonItems::checkVersion);
            if (item.isEmpty() || store.delete(prefix + name, item.get().version())) {
                return;
            }
        }
        throw keepsChanging(name);
    }

    /** Like {@link #get}, for an item that must not be taken for absent: it throws {@link UnreadableItem}. */
    Optional<Versioned<T>> getOrThrow(String name) {
        return store.get(prefix + name).map(this::parse);
    }

    /** Tells whether it wrote: it does not if the item is no longer at {@code version}. */
    boolean write(String name, long version, T value) {
        String key = prefix + name;
        StateStore.Item known = lastSeen.get(key);
        ItemBody body =
                known == null ? ItemBody.ofValue(value) : known.content().followedBy(value);
        boolean written = store.put(key, version, body);
        if (written) {
            remember(new StateStore.Item(key, version + 1, StateStore.FORMAT, body));
        }
        return written;
    }

    boolean includes(StateStore.Item item) {
        return item.key().startsWith(prefix);
    }

    /** Throws {@link UnreadableItem} if the item is damaged or of a newer format. */
    Versioned<T> parse(StateStore.Item item) {
        checkAttributes(item);
        StateStore.Item known = lastSeen.get(item.key());
        if (known != null
                && known.version() == item.version()
                && known.content().equals(item.content())) {
            return new Versioned<>(known.content().value(type), item.version());
        }
        try {
            T value = item.content().value(type);
            remember(item);
            return new Versioned<>(value, item.version());
        } catch (RuntimeException e) {
            throw new UnreadableItem(item, e);
        }
    }

    Optional<T> ifReadable(StateStore.Item item) {
        try {
            return Optional.of(parse(item).value());
        } catch (UnreadableItem e) {
            return Optional.empty();
        }
    }

    private void remember(StateStore.Item item) {
        if (lastSeen.size() >= MOST_CACHED) {
            lastSeen.clear();
        }
        lastSeen.put(item.key(), item);
    }

    private IllegalStateException keepsChanging(String name) {
        return new IllegalStateException("The table item " + prefix + name
                + " was changed by another writer during each of " + MOST_ATTEMPTS + " attempts to write it.");
    }

    /** No conditional write can succeed on an item that has no version, such as one that was made in the console. */
    private static void checkVersion(StateStore.Item item) {
        if (item.version() <= StateStore.ABSENT) {
            throw new UnreadableItem(item, null);
        }
    }

    private static void checkAttributes(StateStore.Item item) {
        checkVersion(item);
        if (item.format() > StateStore.FORMAT) {
            throw new UnreadableItem(item, null);
        }
    }
}

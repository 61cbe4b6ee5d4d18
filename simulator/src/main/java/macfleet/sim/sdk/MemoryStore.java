package macfleet.sim.sdk;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import macfleet.store.ItemBody;
import macfleet.store.StateStore;

/** The state store in memory. */
public final class MemoryStore implements StateStore {
    private final Map<String, Item> items = new HashMap<>();
    private final NavigableSet<String> keys = new TreeSet<>();

    @Override
    public synchronized Optional<Item> get(String key) {
        return Optional.ofNullable(items.get(key));
    }

    @Override
    public synchronized List<Item> list(String prefix) {
        List<Item> found = new ArrayList<>();
        for (String key : keys.tailSet(prefix)) {
            if (!key.startsWith(prefix)) {
                break;
            }
            found.add(requireNonNull(items.get(key)));
        }
        return found;
    }

    @Override
    public boolean put(String key, long version, String body) {
        return put(key, version, ItemBody.ofJson(body));
    }

    @Override
    public synchronized boolean put(String key, long version, ItemBody body) {
        if (!isAt(key, version)) {
            return false;
        }
        if (items.put(key, new Item(key, version + 1, FORMAT, body)) == null) {
            keys.add(key);
        }
        return true;
    }

    @Override
    public synchronized boolean delete(String key, long version) {
        return isAt(key, version) && items.remove(key) != null && keys.remove(key);
    }

    private boolean isAt(String key, long version) {
        Item item = items.get(key);
        return (item == null ? ABSENT : item.version()) == version;
    }
}

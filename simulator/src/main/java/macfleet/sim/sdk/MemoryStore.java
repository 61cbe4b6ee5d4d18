package macfleet.sim.sdk;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import macfleet.store.ItemBody;
import macfleet.store.StateStore;

/** The state store in memory. */
public final class MemoryStore implements StateStore {
    private final NavigableMap<String, Item> items = new TreeMap<>();

    @Override
    public synchronized Optional<Item> get(String key) {
        return Optional.ofNullable(items.get(key));
    }

    @Override
    public synchronized List<Item> list(String prefix) {
        List<Item> found = new ArrayList<>();
        for (Item item : items.tailMap(prefix).values()) {
            if (!item.key().startsWith(prefix)) {
                break;
            }
            found.add(item);
        }
        return found;
    }

    @Override
    public boolean put(String key, long version, String body) {
        return put(key, version, ItemBody.ofJson(body));
    }

    @Override
    public synchronized boolean put(String key, long version, ItemBody body) {
        boolean current = get(key).map(Item::version).orElse(ABSENT) == version;
        if (current) {
            items.put(key, new Item(key, version + 1, FORMAT, body));
        }
        return current;
    }

    @Override
    public synchronized boolean delete(String key, long version) {
        return get(key).filter(item -> item.version() == version).isPresent() && items.remove(key) != null;
    }
}

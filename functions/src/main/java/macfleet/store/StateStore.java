package macfleet.store;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Versioned text under keys. Every read sees every write that has returned. */
public interface StateStore {
    /** The partition of the pools' state. Each partition is one store. */
    String MAIN_PARTITION = "macfleet";

    /** The version of a key that holds nothing. */
    long ABSENT = 0;

    /** The version of the keys and of the JSON in the bodies that this code writes. */
    int FORMAT = 1;

    /** One stored value. Its body is empty if it is damaged. */
    record Item(String key, long version, int format, ItemBody content) {
        public Item(String key, long version, int format, String body) {
            this(key, version, format, ItemBody.ofJson(body));
        }

        public Item(String key, long version, String body) {
            this(key, version, FORMAT, body);
        }

        public String body() {
            return content.json();
        }
    }

    Optional<Item> get(String key);

    /** Every item whose key starts with the prefix, in key order. */
    List<Item> list(String prefix);

    /** Writes the next version, and tells whether it did: it does not if the key is no longer at {@code version}. */
    boolean put(String key, long version, String body);

    /** The same, for a store in memory to override: it can keep the value, and make no JSON until that is asked for. */
    default boolean put(String key, long version, ItemBody body) {
        return put(key, version, body.json());
    }

    /** Writes a key that holds nothing, to be removed some time after {@code expires}. Tells whether it did. */
    default boolean putExpiring(String key, String body, Instant expires) {
        return put(key, ABSENT, body);
    }

    /** The same, for a store in memory to override. */
    default boolean putExpiring(String key, ItemBody body, Instant expires) {
        return putExpiring(key, body.json(), expires);
    }

    /** Removes the item if it is still at {@code version}, and tells whether it did. */
    boolean delete(String key, long version);
}

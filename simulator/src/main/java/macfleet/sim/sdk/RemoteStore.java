package macfleet.sim.sdk;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import macfleet.store.ItemBody;
import macfleet.store.StateStore;

/**
 * One partition of the table as a function reaches it: as DynamoDB calls, which need permission and can fail.
 *
 * @param keepsValues whether a value is stored as it is, and not as its JSON
 */
public record RemoteStore(SimCaller caller, String tableArn, String partition, StateStore store, boolean keepsValues)
        implements StateStore {
    @Override
    public Optional<Item> get(String key) {
        return call("dynamodb:GetItem", () -> store.get(key));
    }

    @Override
    public List<Item> list(String prefix) {
        return call("dynamodb:Query", () -> store.list(prefix));
    }

    @Override
    public boolean put(String key, long version, String body) {
        return call("dynamodb:PutItem", () -> store.put(key, version, body));
    }

    @Override
    public boolean put(String key, long version, ItemBody body) {
        return keepsValues
                ? call("dynamodb:PutItem", () -> store.put(key, version, body))
                : put(key, version, body.json());
    }

    @Override
    public boolean putExpiring(String key, String body, Instant expires) {
        return putExpiring(key, ItemBody.ofJson(body), expires);
    }

    @Override
    public boolean putExpiring(String key, ItemBody body, Instant expires) {
        return call("dynamodb:PutItem", () -> {
            boolean written = keepsValues ? store.put(key, ABSENT, body) : store.put(key, ABSENT, body.json());
            if (written) {
                caller.cloud.clock.after(
                        Duration.between(caller.cloud.now(), expires), () -> store.delete(key, ABSENT + 1));
            }
            return written;
        });
    }

    @Override
    public boolean delete(String key, long version) {
        return call("dynamodb:DeleteItem", () -> store.delete(key, version));
    }

    private <T> T call(String action, Supplier<T> effect) {
        return caller.call(action, () -> {
            caller.authorize(action, tableArn, Map.of("dynamodb:LeadingKeys", List.of(partition)));
            return effect.get();
        });
    }
}

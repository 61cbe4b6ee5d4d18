package macfleet.sim.sdk;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.cloud.SimAccount;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkField;
import software.amazon.awssdk.core.SdkPojo;
import software.amazon.awssdk.core.util.SdkAutoConstructList;
import software.amazon.awssdk.core.util.SdkAutoConstructMap;

/** Refuses a request that sets anything which the simulator would otherwise ignore. */
final class ModelledParameters {
    private static final Map<Class<?>, Fields> LAST_CHECKED = new ConcurrentHashMap<>();

    /** A request class's fields. Most classes are always checked with the same {@code modelled} fields. */
    private record Fields(List<String> modelled, List<SdkField<?>> unmodelled) {}

    private ModelledParameters() {}

    static void only(@Nullable SdkPojo request, String... modelled) {
        if (request == null) {
            return;
        }
        List<String> names = List.of(modelled);
        Fields fields = LAST_CHECKED.get(request.getClass());
        if (fields == null || !fields.modelled.equals(names)) {
            fields = new Fields(names, unmodelled(request, names));
            LAST_CHECKED.put(request.getClass(), fields);
        }
        for (SdkField<?> field : fields.unmodelled) {
            Object value = field.getValueOrDefault(request);
            if (value != null && !(value instanceof SdkAutoConstructList || value instanceof SdkAutoConstructMap)) {
                throw new NotModelled(request.getClass().getSimpleName() + "." + field.memberName());
            }
        }
    }

    /** The SDK makes up an idempotency token when it is asked for one that is unset, so that field is left out. */
    private static List<SdkField<?>> unmodelled(SdkPojo request, List<String> modelled) {
        return request.sdkFields().stream()
                .filter(field -> !modelled.contains(field.memberName())
                        && !field.memberName().equals("ClientToken"))
                .toList();
    }

    static void expect(boolean modelled, String what) {
        if (!modelled) {
            throw new NotModelled(what);
        }
    }

    static void atMost(int limit, Collection<?> values, String what) {
        if (values.size() > limit) {
            throw SimAccount.error("InvalidParameterValue", "More than " + limit + " " + what);
        }
    }
}

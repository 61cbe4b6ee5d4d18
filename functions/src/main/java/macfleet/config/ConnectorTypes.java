package macfleet.config;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import java.util.List;
import java.util.ServiceLoader;
import macfleet.Lists;
import org.jspecify.annotations.Nullable;

/** The registered CI systems. */
public final class ConnectorTypes {
    public static final List<ConnectorType<?>> ALL =
            ServiceLoader.load(ConnectorType.class, ConnectorType.class.getClassLoader()).stream()
                    .<ConnectorType<?>>map(ServiceLoader.Provider::get)
                    .toList();

    private ConnectorTypes() {}

    public static ConnectorType<?> of(Class<?> settingsType) {
        return Lists.first(ALL, type -> type.settingsType() == settingsType)
                .orElseThrow(() -> new IllegalArgumentException(settingsType + " belongs to no registered CI system"));
    }

    public static List<String> names() {
        return Lists.map(ALL, ConnectorType::name);
    }

    /** Has Jackson write and read the {@code system} field of stored settings. */
    static final class StoredName extends TypeIdResolverBase {
        private static final long serialVersionUID = 1L;

        @Override
        public String idFromValue(Object settings) {
            return of(settings.getClass()).name();
        }

        @Override
        public String idFromValueAndType(Object settings, Class<?> type) {
            return of(type).name();
        }

        @Override
        public @Nullable JavaType typeFromId(DatabindContext context, String name) {
            return Lists.first(ALL, type -> type.name().equals(name))
                    .map(type -> context.constructType(type.settingsType()))
                    .orElse(null);
        }

        @Override
        public JsonTypeInfo.Id getMechanism() {
            return JsonTypeInfo.Id.CUSTOM;
        }
    }
}

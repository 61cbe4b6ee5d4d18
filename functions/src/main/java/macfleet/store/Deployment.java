package macfleet.store;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.state.TemplateVersion;
import org.jspecify.annotations.Nullable;

/**
 * The config and stack parameters of the last deploy.
 *
 * @param revision differs whenever anything that was deployed does
 * @param configVersion the number of the layer that held {@code pools.yaml}; it falls only in a rollback
 * @param dropped the last settings of pools that have left the config, whose machines may still need draining
 * @param closingUntil while the stack is being deleted, the time until which no pass may start
 */
public record Deployment(
        String revision,
        long configVersion,
        List<PoolSettings> pools,
        List<PoolSettings> dropped,
        Stack stack,
        @Nullable Instant closingUntil) {
    /** During a rollback, a pool whose settings only the newer version can read counts as dropped. */
    public Deployment {
        dropped = Stream.concat(pools.stream().filter(pool -> !pool.known()), dropped.stream())
                .toList();
        pools = Lists.filter(pools, PoolSettings::known);
    }

    /**
     * What the stack provides.
     *
     * @param macAgentTemplate like {@code linuxAgentTemplate}, for pools with a connector; a stored item may lack them
     * @param hostGroups whether it may tag hosts that a host resource group allocates
     * @param instanceRoles the ARNs, or patterns of them, that it may pass to machines
     * @param kmsKeys the ARNs or patterns of the customer-managed keys that it may use; a stored item may lack them
     * @param imageParameters the ARNs or patterns of the user's image parameters that it may read; a stored item may
     *     lack them
     */
    public record Stack(
            List<String> subnets,
            TemplateVersion macTemplate,
            TemplateVersion linuxTemplate,
            @Nullable TemplateVersion macAgentTemplate,
            @Nullable TemplateVersion linuxAgentTemplate,
            boolean hostGroups,
            List<String> instanceRoles,
            List<String> kmsKeys,
            List<String> imageParameters) {
        public Stack {
            kmsKeys = requireNonNullElse(kmsKeys, List.of());
            imageParameters = requireNonNullElse(imageParameters, List.of());
        }

        /** The launch template of a pool that names none. */
        public TemplateVersion template(PoolSettings pool) {
            TemplateVersion plain = pool.mac().isPresent() ? macTemplate : linuxTemplate;
            return pool.connector().isEmpty()
                    ? plain
                    : requireNonNullElse(pool.mac().isPresent() ? macAgentTemplate : linuxAgentTemplate, plain);
        }

        public boolean mayPass(String roleArn) {
            return Lists.anyMatch(instanceRoles, pattern -> matches(pattern, roleArn));
        }

        public boolean mayUse(String keyArn) {
            return Lists.anyMatch(kmsKeys, pattern -> matches(pattern, keyArn));
        }

        /** Whether {@code imageParameters} covers a parameter, given by its name or its ARN. */
        public boolean mayRead(String parameter) {
            return Lists.anyMatch(
                    imageParameters,
                    pattern -> parameter.startsWith("arn:")
                            ? matches(pattern, parameter)
                            : matches(
                                    pattern.replaceFirst("^arn:([^:]*:){4}", ""),
                                    "parameter/" + parameter.replaceFirst("^/", "")));
        }

        /** With IAM's wildcards. */
        private static boolean matches(String pattern, String text) {
            return text.matches(Pattern.quote(pattern).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"));
        }
    }

    public Optional<PoolSettings> pool(String name) {
        return Lists.first(pools, pool -> pool.name().equals(name));
    }

    public List<PoolSettings> poolsAndDropped() {
        List<PoolSettings> all = new ArrayList<>(pools);
        all.addAll(dropped);
        return all;
    }

    public List<String> names() {
        return Lists.map(pools, PoolSettings::name);
    }

    public boolean closing(Instant now) {
        return closingUntil != null && now.isBefore(closingUntil);
    }

    public Deployment closingUntil(@Nullable Instant time) {
        return new Deployment(revision, configVersion, pools, dropped, stack, time);
    }
}

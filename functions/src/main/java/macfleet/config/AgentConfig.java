package macfleet.config;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import macfleet.Formats;
import org.jspecify.annotations.Nullable;

/**
 * What a pool with a connector sets on its machines. It may be large, so it has an item of its own, which only an install reads.
 *
 * @param setup a script's text, as {@code healthCheck}, {@code beforeJob} and {@code afterJob} are
 */
public record AgentConfig(
        @Nullable String setup,
        @Nullable String healthCheck,
        @Nullable String beforeJob,
        @Nullable String afterJob,
        Map<String, String> env,
        @Nullable String proxy,
        List<String> noProxy) {
    public static final AgentConfig NONE = new AgentConfig(null, null, null, null, Map.of(), null, List.of());

    /** Null if the pool sets nothing. */
    public @Nullable AgentConfigRef ref() {
        return equals(NONE)
                ? null
                : new AgentConfigRef(
                        Formats.shortHash(files() + "\n" + settings()), setup != null, proxy != null, this);
    }

    /** Changes with anything that a machine's checks depend on. The agent then runs them again. */
    public String checksId(JobSettings jobs) {
        return Formats.shortHash(List.of(files(), settings(), jobs.instanceRole(), jobs.vmSlots(), jobs.oneJob())
                .toString());
    }

    /** By name, the files of the agent's {@code private/config}. */
    public Map<String, String> files() {

        Map<String, String> files = new TreeMap<>();
        files.put("setup", Objects.toString(setup, ""));
        files.put("healthCheck", Objects.toString(healthCheck, ""));
        files.put("beforeJob", Objects.toString(beforeJob, ""));
        files.put("afterJob", Objects.toString(afterJob, ""));
        files.put(
                "env",
                new TreeMap<>(env)
                        .entrySet().stream()
                                .map(variable -> variable.getKey() + "=" + variable.getValue() + "\n")
                                .collect(joining()));
        files.values().removeIf(String::isEmpty);
        return files;
    }

    /** Lines of {@code key=value} for the agent's settings. */
    public List<String> settings() {
        return proxy == null ? List.of() : List.of("proxy=" + proxy, "noProxy=" + String.join(",", noProxy));
    }
}

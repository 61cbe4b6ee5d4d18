package macfleet.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.config.AgentConfig;
import macfleet.config.AgentConfigRef;
import macfleet.config.ConnectorTypes;
import macfleet.config.JobSettings;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The scripts that install and drain the agent, made from the files in {@code agent/}. */
public final class AgentScripts {
    /** One for each registered CI system. The agent finds it by the reply's {@code system}. */
    private static final List<String> CI_FILES = Lists.map(ConnectorTypes.names(), name -> "ci/" + name);

    /**
     * In the order of writing. Each script comes after the files that it sources, since the old agent may start it at
     * any moment of an upgrade.
     */
    private static final List<String> OTHER_FILES = List.of(
            "lib/common",
            "lib/bootstrap",
            "lib/logs",
            "lib/runners",
            "lib/reply",
            "lib/slot",
            "lib/job",
            "lib/checks",
            "job-files/exec",
            "job-files/check",
            "os/desktop",
            "os/darwin",
            "os/linux",
            "vm/images",
            "vm/tart",
            "vm/quote",
            "vm/guest",
            "vm/connection",
            "vm/clone",
            "vm/proxy",
            "vm/checks",
            "vm/trial",
            "clean/user",
            "clean/processes",
            "clean/files",
            "clean/darwin",
            "clean/linux",
            "cache/osx",
            "cache/linux",
            "cache/store",
            "cache/workspace",
            "cache/copy",
            "cache/bare",
            "cache/guest",
            "cache/vm",
            "cache/transfer",
            "cache/tend",
            "bin/cache",
            "bin/clean",
            "bin/firewall",
            "bin/checks",
            "bin/download",
            "bin/prepare",
            "bin/pull",
            "bin/vm",
            "bin/runner",
            "bin/uninstall",
            "bin/agent",
            "bin/install");

    /** Each file is renamed into place, since a running shell goes on reading the file that it opened. */
    private static final String WRITE_FILES = """
            set -eu
            umask 022
            base=${MACFLEET_ROOT:-}/opt/macfleet
            write() { mkdir -p "$base/${1%/*}" && cat >"$base/new.$$" && mv -f "$base/new.$$" "$base/$1"; }
            """
            + Stream.concat(CI_FILES.stream(), OTHER_FILES.stream())
                    .map(name -> "write " + name + " <<'MACFLEET_FILE'\n" + read(name) + "MACFLEET_FILE\n")
                    .collect(joining());

    private static final String DRAIN = read("lib/common")
            + read("lib/runners")
            + CI_FILES.stream().map(AgentScripts::read).collect(joining())
            + read("bin/drain");
    private static final String VERSION = Formats.shortHash(WRITE_FILES + DRAIN);

    private AgentScripts() {}

    /** Changes whenever the agent's code does. */
    public static String version() {
        return VERSION;
    }

    /**
     * What the agents' API gives a bootstrap. It installs, upgrades or restarts the agent, and a running job goes on.
     *
     * @param settings lines of {@code key=value} for {@code bin/install}, besides the version
     */
    public static String install(List<String> settings) {
        if (Lists.anyMatch(settings, line -> line.chars().anyMatch(Character::isISOControl))) {
            throw new IllegalArgumentException("a setting of the agent has a control character");
        }
        return WRITE_FILES.concat("sh \"$base/bin/install\" <<'MACFLEET_SETTINGS'\nversion=" + VERSION + "\n"
                + String.join("\n", settings) + "\nMACFLEET_SETTINGS\n");
    }

    /** The setting that has {@code bin/install} store a file in {@code private/config}. In Base64, no text can end the here-document. */
    public static String file(String name, String text) {
        return "file-" + name + "=" + Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    /** Changes whenever a machine needs the agent to be installed again. The agent reports it. */
    public static String installId(JobSettings jobs, @Nullable AgentConfigRef config) {
        return version() + " " + jobs.instanceRole() + " " + jobs.vmSlots() + " " + jobs.oneJob()
                + (config == null ? "" : " " + config.id())
                + (jobs.cache() == null
                        ? ""
                        : " " + Formats.shortHash(jobs.cache().toString()));
    }

    /** Whether an agent of that {@link #installId} would give a job the instance role, or root, where the pool now gives none, or the reverse. */
    public static boolean grantsOtherRights(String installId, JobSettings jobs) {
        List<String> parts = Arrays.asList(StringUtils.split(installId));
        return parts.size() > 3
                && (Boolean.parseBoolean(parts.get(1)) != jobs.instanceRole()
                        || Boolean.parseBoolean(parts.get(3)) != jobs.oneJob());
    }

    /** Fetches and runs {@link #install}. The stack's launch templates have the same text as their user data. */
    public static String bootstrap(String endpoint, String region) {
        return "#!/bin/sh\n" + read("lib/bootstrap").replaceAll("(?m)^\n", "") + "bootstrap " + endpoint + " " + region
                + "\n";
    }

    /**
     * The bootstrap for a pool that may have a proxy. Only Run Command can carry the proxy's settings, since user data
     * is the same for every pool.
     */
    public static String bootstrap(String endpoint, String region, AgentConfig config) {
        String script = bootstrap(endpoint, region);
        return config.proxy() == null
                ? script
                : "#!/bin/sh\nexport http_proxy='%1$s' https_proxy='%1$s' no_proxy='%2$s'\n%3$s"
                        .formatted(config.proxy(), String.join(",", config.noProxy()), script);
    }

    /** Exits 0 once the machine runs no job and will start none. */
    public static String drain() {
        return DRAIN;
    }

    /** Comments are blanked, as Run Command takes only 64 KB. Line numbers stay. */
    private static String read(String name) {
        try (InputStream file = AgentScripts.class.getResourceAsStream("/macfleet/agent-scripts/" + name)) {
            // A clone on Windows may have changed the line endings.
            return new String(requireNonNull(file, name).readAllBytes(), UTF_8)
                    .replace("\r\n", "\n")
                    .replaceAll("(?m)^ *#.*", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

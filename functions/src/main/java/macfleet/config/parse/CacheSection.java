package macfleet.config.parse;

import static org.apache.commons.lang3.StringUtils.toRootLowerCase;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import macfleet.config.CacheSettings;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads a pool's {@code cache} section. Each CI system's own section checks the form of the repositories. */
final class CacheSection {
    private static final int DEFAULT_GIB = 50;
    private static final int MAX_GIB = 2_000;
    private static final int MAX_PATHS = 50;

    /** A folder below the home, with no {@code .} or {@code ..} and nothing that a shell would expand. */
    private static final Pattern PATH = Pattern.compile("(?=.{3,200}$)~(/(?!\\.\\.?(/|$))[\\w .@+-]+)+/?");

    private static final Pattern NAMES_A_SECRET =
            Pattern.compile("keychain|credential|secret|private_keys|\\.(p12|p8|pem|key|keystore|jks)$");

    /**
     * Folders where tools keep credentials, or whose contents run at login. A cached path may neither be inside one of
     * these nor contain one.
     */
    private static final List<String> NEVER_CACHED = Stream.of(
                    ".appstoreconnect",
                    ".aws",
                    ".azure",
                    ".buildkite-agent",
                    ".config",
                    ".docker",
                    ".fastlane",
                    ".gitconfig",
                    ".gnupg",
                    ".kube",
                    ".netrc",
                    ".npmrc",
                    ".pypirc",
                    ".ssh",
                    "Library/Cookies",
                    "Library/Developer/Xcode/UserData",
                    "Library/Keychains",
                    "Library/LaunchAgents",
                    "Library/MobileDevice",
                    "Library/Preferences")
            .map(name -> "~/" + name)
            .toList();

    private CacheSection() {}

    /** {@code connector} is the pool's section for its CI system. */
    static @Nullable CacheSettings read(YamlNode pool, YamlNode connector, boolean oneJob, String platform) {
        YamlNode section = pool.get("cache");
        // As with other keys, a cache under defaults is ignored by a pool that cannot have one.
        if (!section.present() || (oneJob && !pool.own().get("cache").present())) {
            return null;
        }
        section.keys("repositories", "paths", "size");
        if (oneJob) {
            section.reject("a machine that runs one job keeps no cache; add 'reuse: true', or remove cache");
        }
        YamlNode listed = section.get("repositories");
        List<String> repositories = (listed.present() ? listed : connector.get("repository"))
                .distinct(item -> item.text().map(StringUtils::toRootLowerCase));
        if (repositories.isEmpty()) {
            section.reject("cache has no repositories; list those whose default branch may fill it."
                    + " Every job of the pool can then read their files");
        }
        return new CacheSettings(
                repositories.stream().sorted().toList(),
                paths(section.get("paths")),
                section.get("size").gibibytes(MAX_GIB).orElse(DEFAULT_GIB),
                platform);
    }

    private static List<String> paths(YamlNode node) {
        List<String> paths = node.distinct(CacheSection::path);
        if (paths.size() > MAX_PATHS) {
            node.reject("there are " + paths.size() + " paths; keep to " + MAX_PATHS);
        }
        paths.forEach(outer -> paths.stream()
                .filter(inner -> !inner.equals(outer) && within(inner, outer))
                .forEach(inner -> node.reject("paths has " + inner + ", which is part of " + outer + "; remove it")));
        return paths.stream().sorted().toList();
    }

    private static Optional<String> path(YamlNode item) {
        Optional<String> path = item.matching(
                        PATH, "use a folder in the job's home, such as ~/.gradle, with no .. and no wildcard")
                .map(text -> StringUtils.stripEnd(text, "/"));
        path.ifPresent(
                text -> NEVER_CACHED.stream()
                        .filter(never -> within(text, never) || within(never, text))
                        .findFirst()
                        .or(() -> path.filter(named ->
                                NAMES_A_SECRET.matcher(toRootLowerCase(named)).find()))
                        .ifPresent(
                                secret -> item.reject(
                                        "cache cannot keep " + text + ", since " + secret
                                                + " may hold credentials, and every job of the pool reads the cache; name a folder of build files")));
        return path;
    }

    /** Letter case does not count, as on a Mac's disk. */
    private static boolean within(String inner, String outer) {
        return toRootLowerCase(inner + "/").startsWith(toRootLowerCase(outer + "/"));
    }
}

package macfleet.config;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads a pool's {@code github} or {@code buildkite} section. */
final class ConnectorSection {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}");
    private static final Pattern REPOSITORY = Pattern.compile(NAME + "/[A-Za-z0-9_.-]{1,100}");
    private static final Pattern LABEL = Pattern.compile("[^\\s,]{1,256}");
    private static final Pattern TEXT = Pattern.compile("\\S.{0,255}");

    /** Plain HTTP would send the App's token in the clear, so it is for a stand-in on this machine only. */
    private static final Pattern URL = Pattern.compile("(https://[A-Za-z0-9.-]+|http://127\\.0\\.0\\.1)(:\\d{1,5})?/?");

    private static final Pattern GRAVITON = Pattern.compile("(a1|[a-z]+\\d+g[a-z]*)\\..*");

    /** GitHub takes 100, and a runner has three of its own and that of its image. */
    private static final int MAX_LABELS = 96;

    /** GitHub's own default. */
    private static final Duration DEFAULT_JOB_TIMEOUT = Duration.ofHours(6);

    private ConnectorSection() {}

    static @Nullable ConnectorSettings read(YamlNode pool, TypesSection types) {
        YamlNode github = pool.get("github");
        YamlNode buildkite = pool.get("buildkite");
        if (!github.present() && !buildkite.present()) {
            if (pool.own().get("vms").present() && types.kind() == PoolKind.MAC) {
                pool.get("vms")
                        .reject(
                                "vms needs a connector, since macfleet starts each VM's runner; add github or buildkite");
            }
            return null;
        }
        if (github.present() && buildkite.present()) {
            buildkite.reject("a pool serves one CI system; remove github or buildkite, or use two pools");
        }
        Stream.of(
                        pool.own().get("drain"),
                        pool.own().get("healthCheck"),
                        pool.own().get("demand").get("queue"))
                .filter(YamlNode::present)
                .forEach(key -> key.reject("a pool with github or buildkite needs no " + key.name()
                        + ", since macfleet runs its agents; remove it"));
        if (types.machineTypes().stream().anyMatch(type -> type.weight() != 1)) {
            pool.get("instanceTypes")
                    .reject("a machine of a pool with github or buildkite runs one job at a time; remove the weights");
        }
        JobSettings jobs = jobs(github.present() ? github : buildkite, VmSection.read(pool, types));
        if (!github.present()) {
            return buildkite(buildkite, jobs);
        }
        GitHubSettings settings = github(github, types, jobs);
        jobs.imageLabels().stream()
                .filter(label -> settings.labels().contains(label)
                        || settings.defaultLabels().contains(label))
                .forEach(label -> pool.get("vms")
                        .get("images")
                        .reject("every runner of the pool has the label " + label
                                + "; give the image another, or take it out of labels"));
        return settings;
    }

    private static GitHubSettings github(YamlNode section, TypesSection types, JobSettings jobs) {
        section.keys(
                "organization",
                "repository",
                "labels",
                "runnerGroup",
                "url",
                "publicRepositories",
                "jobTimeout",
                "jobsUseInstanceRole");
        String scope = lower(section.either("organization", "repository")
                .flatMap(key -> key.name().equals("repository")
                        ? key.matching(REPOSITORY, "write it as OWNER/NAME")
                        : key.matching(NAME, "use its name as in github.com/NAME"))
                .orElse(""));
        YamlNode labelsNode =
                section.require("labels", "list what jobs will ask for in runs-on, as in 'labels: [ios]'");
        List<String> labels = labelsNode.distinct(
                item -> item.matching(LABEL, "use one word with no comma").map(ConnectorSection::lower));
        if (labelsNode.present() && (labelsNode.items().isEmpty() || labels.size() > MAX_LABELS)) {
            labelsNode.reject("list from 1 to " + MAX_LABELS + " labels");
        }
        if (scope.contains("/") && section.get("runnerGroup").present()) {
            section.get("runnerGroup")
                    .reject("a repository has no runner groups; remove runnerGroup, or give organization");
        }
        String type = types.machineTypes().isEmpty()
                ? ""
                : types.machineTypes().get(0).type();
        boolean mac = types.kind() == PoolKind.MAC;
        boolean arm = mac
                ? MacTypes.architecture(type).startsWith("arm")
                : GRAVITON.matcher(type).matches();
        return new GitHubSettings(
                section.get("url")
                        .matching(URL, "use the web site's address, such as https://github.example.com")
                        .map(url -> lower(StringUtils.removeEnd(url, "/")))
                        .orElse(GitHubSettings.GITHUB_COM),
                StringUtils.substringBefore(scope, "/"),
                scope.contains("/") ? StringUtils.substringAfter(scope, "/") : null,
                labels,
                List.of("self-hosted", mac ? "macos" : "linux", arm ? "arm64" : "x64"),
                section.get("runnerGroup")
                        .matching(TEXT, "use the group's name")
                        .orElse(null),
                section.get("publicRepositories").flag().orElse(false),
                jobs);
    }

    private static BuildkiteSettings buildkite(YamlNode section, JobSettings jobs) {
        section.keys("organization", "cluster", "queue", "jobTimeout", "jobsUseInstanceRole");
        return new BuildkiteSettings(
                lower(section.require("organization", "give its slug, as in buildkite.com/SLUG")
                        .matching(NAME, "use its slug, as in buildkite.com/SLUG")
                        .orElse("")),
                lower(section.require("cluster", "give the cluster's name or id")
                        .matching(TEXT, "use the cluster's name or id")
                        .orElse("")),
                section.require("queue", "give the queue's key")
                        .matching(NAME, "use the queue's key")
                        .orElse(""),
                jobs);
    }

    private static JobSettings jobs(YamlNode section, @Nullable VmSettings vms) {
        boolean instanceRole = section.get("jobsUseInstanceRole").flag().orElse(false);
        if (instanceRole && vms != null) {
            section.get("jobsUseInstanceRole")
                    .reject(
                            "a VM never reaches the instance's role; remove jobsUseInstanceRole, and give jobs a role through OIDC");
        }
        return new JobSettings(
                section.get("jobTimeout")
                        .duration(Duration.ofMinutes(1), Duration.ofDays(5))
                        .orElse(DEFAULT_JOB_TIMEOUT),
                instanceRole,
                vms);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}

package macfleet.ci.github;

import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.config.JobSettings;
import macfleet.config.VmSettings;
import macfleet.model.CiJob;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A pool's {@code github} section.
 *
 * @param url of the web site, with no slash at the end, such as {@code https://github.com}
 * @param owner the organization, or the repository's owner, in lower case
 * @param repository its name without the owner, in lower case; null if the runners are the organization's
 * @param labels the pool's own, in lower case
 * @param defaultLabels those that GitHub's own runners would have: self-hosted, the system and the architecture
 * @param runnerGroup by name; null for the default group
 */
public record GitHubSettings(
        String url,
        String owner,
        @Nullable String repository,
        List<String> labels,
        List<String> defaultLabels,
        @Nullable String runnerGroup,
        boolean publicRepositories,
        JobSettings jobs)
        implements ConnectorSettings {
    public static final String GITHUB_COM = "https://github.com";

    /** By URL and owner. A pass asks for a connection's name many times. */
    private static final Map<String, Map<String, String>> CONNECTIONS = new ConcurrentHashMap<>();

    /** Version 0.1.0 stored {@code publicRepositories} for any pool. It counts only where it is safe. */
    public GitHubSettings {
        publicRepositories = publicRepositories && jobs.safeForPublicCode();
    }

    public static String connection(String url, String owner) {
        return CONNECTIONS
                .computeIfAbsent(url, site -> new ConcurrentHashMap<>())
                .computeIfAbsent(owner, name -> "github/" + URI.create(url).getHost() + "/" + name);
    }

    @Override
    public String connection() {
        return connection(url, owner);
    }

    @Override
    public String describe() {
        return "the GitHub Actions jobs of " + URI.create(url).getHost() + "/" + owner
                + (repository == null ? "" : "/" + repository) + " that ask for " + String.join(" or ", ownLabels());
    }

    /** A queued job's event does not name its runner group, so the job must ask for one of the pool's own labels. */
    @Override
    public Optional<String> misfit(CiJob job) {
        return outOfReach(job)
                .or(() -> sharesRunners(job) || !imagesNamedBy(job).isEmpty()
                        ? Optional.empty()
                        : Optional.of("it asks for no label of the pool's own; add " + String.join(" or ", ownLabels())
                                + " to its runs-on"));
    }

    /**
     * A job with no labels names only a runner group, and its event does not say which, so it is never taken to be the
     * pool's.
     */
    @Override
    public boolean mayTake(CiJob job) {
        return !job.labels().isEmpty() && outOfReach(job).isEmpty();
    }

    /** Why GitHub would give the job to none of the pool's runners. */
    private Optional<String> outOfReach(CiJob job) {
        String itsOwner = StringUtils.substringBefore(job.project(), "/");
        if (!itsOwner.equalsIgnoreCase(owner)) {
            return Optional.of(
                    "it belongs to " + Formats.quoted(itsOwner) + ", and the pool serves " + owner
                            + "; if that was renamed, put the new name in the pool's github section, deploy, and run macfleet connect github");
        }
        if (repository != null && !job.project().equalsIgnoreCase(owner + "/" + repository)) {
            return Optional.of("it belongs to " + Formats.quoted(job.project()) + ", and the pool serves only " + owner
                    + "/" + repository + "; if that was renamed, put the new name in the pool's github section");
        }
        List<String> images = imagesNamedBy(job);
        List<String> missing = Lists.filter(
                lowerCase(job),
                label -> !defaultLabels.contains(label) && !labels.contains(label) && !images.contains(label));
        if (!missing.isEmpty()) {
            return Optional.of("it asks for " + Formats.quoted(String.join(", ", missing)) + ", which the pool lacks");
        }
        if (images.size() > 1) {
            return Optional.of("it asks for the images " + String.join(" and ", images) + ", and a VM has only one");
        }
        return job.publicProject() && !publicRepositories
                ? Optional.of(
                        "its repository is public, which needs publicRepositories: true, in a pool with VMs or one-job machines")
                : Optional.empty();
    }

    @Override
    public List<CiJob> simplestJobs() {
        String project = owner + "/" + (repository == null ? "" : repository);
        return Lists.map(ownLabels(), label -> CiJob.askingFor(project, List.of(label)));
    }

    @Override
    public boolean selfHosted(CiJob job) {
        return Lists.anyMatch(lowerCase(job), label -> label.equals("self-hosted") || labels.contains(label))
                || !imagesNamedBy(job).isEmpty();
    }

    @Override
    public boolean sharesRunners(CiJob job) {
        return Lists.anyMatch(lowerCase(job), labels::contains);
    }

    @Override
    public GitHubSettings forImage(VmSettings.Image image, boolean shared) {
        return new GitHubSettings(
                url,
                owner,
                repository,
                Stream.concat(labels.stream().filter(label -> shared), Stream.of(image.label()))
                        .toList(),
                Lists.filter(defaultLabels, label -> shared || !labels.contains(label)),
                runnerGroup,
                publicRepositories,
                jobs.only(image));
    }

    public List<String> runnerLabels() {
        return Stream.concat(defaultLabels.stream(), labels.stream()).distinct().toList();
    }

    /** The machines' platform, as the list of the runner's downloads names it. */
    String platform() {
        return (defaultLabels.contains("macos") ? "osx-" : "linux-")
                + (defaultLabels.contains("arm64") ? "arm64" : "x64");
    }

    private List<String> ownLabels() {
        return Stream.concat(labels.stream(), jobs.imageLabels().stream())
                .distinct()
                .toList();
    }

    private static List<String> lowerCase(CiJob job) {
        return Lists.map(job.labels(), label -> label.toLowerCase(Locale.ROOT));
    }
}

package macfleet.config;

import static java.util.stream.Collectors.toCollection;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import macfleet.model.CiJob;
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

    /** By URL. A pass asks for a connection's name many times. */
    private static final Map<String, String> HOSTS = new ConcurrentHashMap<>();

    public static String connection(String url, String owner) {
        return "github/" + HOSTS.computeIfAbsent(url, site -> URI.create(site).getHost()) + "/" + owner;
    }

    @Override
    public String connection() {
        return connection(url, owner);
    }

    /** A queued job's event does not name its runner group, so the job must ask for one of the pool's own labels. */
    @Override
    public boolean canRun(CiJob job) {
        List<String> wanted = lowerCase(job).collect(toCollection(ArrayList::new));
        List<String> images = imagesNamedBy(job);
        wanted.removeAll(images);
        return (repository == null || job.project().equalsIgnoreCase(owner + "/" + repository))
                && (publicRepositories || !job.publicProject())
                && (images.isEmpty() ? sharesRunners(job) : images.size() == 1)
                && runnerLabels().containsAll(wanted);
    }

    @Override
    public boolean selfHosted(CiJob job) {
        return lowerCase(job).anyMatch(label -> label.equals("self-hosted") || labels.contains(label))
                || !imagesNamedBy(job).isEmpty();
    }

    @Override
    public boolean sharesRunners(CiJob job) {
        return lowerCase(job).anyMatch(labels::contains);
    }

    @Override
    public GitHubSettings forImage(VmSettings.Image image, boolean shared) {
        return new GitHubSettings(
                url,
                owner,
                repository,
                Stream.concat(labels.stream().filter(label -> shared), Stream.of(image.label()))
                        .toList(),
                defaultLabels.stream()
                        .filter(label -> shared || !labels.contains(label))
                        .toList(),
                runnerGroup,
                publicRepositories,
                jobs.only(image));
    }

    public List<String> runnerLabels() {
        return Stream.concat(defaultLabels.stream(), labels.stream()).distinct().toList();
    }

    private static Stream<String> lowerCase(CiJob job) {
        return job.labels().stream().map(label -> label.toLowerCase(Locale.ROOT));
    }
}

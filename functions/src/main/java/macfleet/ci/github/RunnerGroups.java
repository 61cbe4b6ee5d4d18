package macfleet.ci.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import macfleet.Lists;
import macfleet.ci.CiException;
import macfleet.ci.ExpiringCache;
import macfleet.ci.Listing;

/** Finds the group for a pool's runners, and checks which repositories can reach it. */
final class RunnerGroups {
    /** A repository has no groups, but the API asks for one. */
    private static final long REPOSITORY_GROUP = 1;

    private static final int PAGES = 5;

    private static final String ALLOW_PUBLIC =
            "set publicRepositories: true in the pool's github section, which needs VMs or one-job machines.";

    private final RunnerCalls calls;
    private final ExpiringCache<GitHubSettings, Long> checkedIds;

    RunnerGroups(RunnerCalls calls, Supplier<Instant> now) {
        this.calls = calls;
        this.checkedIds = new ExpiringCache<>(Duration.ofMinutes(5), now);
    }

    /** {@link #checkedId}, as it was up to five minutes ago. */
    long cachedId(GitHubSettings pool) {
        return checkedIds.get(pool, () -> checkedId(pool));
    }

    void forgetIds() {
        checkedIds.clear();
    }

    /** The group's id. It throws if a public repository could use a pool that does not allow that. */
    long checkedId(GitHubSettings pool) {
        if (pool.repository() == null) {
            JsonNode group = find(pool);
            checkPublic(pool, group);
            return group.path("id").asLong();
        }
        if (!pool.publicRepositories()
                && !calls.get(pool, Installation.scope(pool))
                        .json()
                        .path("private")
                        .asBoolean(false)) {
            throw CiException.ofPublicCode(pool.owner() + "/" + pool.repository()
                    + " is public, so anyone's pull request could run on the pool's machines. Make it private, or "
                    + ALLOW_PUBLIC);
        }
        return REPOSITORY_GROUP;
    }

    JsonNode find(GitHubSettings pool) {
        // The list has the enterprise's groups too, and one of those is also marked as the default.
        List<JsonNode> groups = Lists.filter(
                list(pool, "", "runner_groups").items(),
                group -> !(group.path("inherited").asBoolean()
                        && group.path("default").asBoolean()));
        String name = pool.runnerGroup();
        return Lists.first(
                        groups,
                        group -> name == null
                                ? group.path("default").asBoolean()
                                : name.equalsIgnoreCase(group.path("name").asText()))
                .orElseThrow(() -> new CiException(
                        pool.owner() + " has no "
                                + (name == null ? "default runner group" : "runner group named " + name)
                                + ". Create it in the organization's Actions settings, or set runnerGroup to one of "
                                + Lists.map(groups, group -> group.path("name").asText()) + ".",
                        null));
    }

    void checkPublic(GitHubSettings pool, JsonNode group) {
        if (!pool.publicRepositories() && reachableByPublic(pool, group)) {
            throw CiException.ofPublicCode("Runner group " + group.path("name").asText() + " of " + pool.owner()
                    + " allows public repositories, so anyone's pull request could run on the pool's machines. Clear \"Allow public repositories\" in the group's settings, name another runnerGroup, or "
                    + ALLOW_PUBLIC);
        }
    }

    Listing repositories(GitHubSettings pool, JsonNode group) {
        return list(pool, "/" + group.path("id").asLong() + "/repositories", "repositories");
    }

    private boolean reachableByPublic(GitHubSettings pool, JsonNode group) {
        if (!group.path("allows_public_repositories").asBoolean(true)) {
            return false;
        }
        if (!group.path("visibility").asText().equals("selected")) {
            return !group.path("visibility").asText().equals("private");
        }
        Listing selected = repositories(pool, group);
        return !selected.complete()
                || Lists.anyMatch(
                        selected.items(),
                        repository -> !repository.path("private").asBoolean(false));
    }

    private Listing list(GitHubSettings pool, String path, String field) {
        return Listing.read(
                page -> calls.get(pool, page),
                Installation.scope(pool) + "/actions/runner-groups" + path + "?per_page=100",
                field,
                PAGES);
    }
}

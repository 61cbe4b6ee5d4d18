package macfleet.cli.offline;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import macfleet.Formats;
import macfleet.backtest.CacheAssumptions;
import macfleet.backtest.Simulation;
import macfleet.config.Durations;
import macfleet.config.PoolSettings;

/** What a replay assumed about build caches, and how many of macfleet's jobs started cold. */
record CacheSummary(PoolSettings pool, CacheAssumptions assumed, Simulation.ReplayResult result) {
    List<String> sentences() {
        List<String> sentences = new ArrayList<>();
        if (result.jobs().jobs().isEmpty()) {
            return sentences;
        }
        sentences.add(whichJobs() + " " + slowdown());
        if (pool.cache().isPresent()) {
            sentences.add(
                    "The cache is assumed to hold " + RunSummary.plain(assumed.gibIn(pool))
                            + " GiB (cacheSize), which a new machine fetches in "
                            + Durations.format(assumed.transfer(pool))
                            + " at " + RunSummary.plain(CacheAssumptions.mibPerSecond(pool)) + " MiB/s. "
                            + RunSummary.plain(100 * assumed.defaultBranchShare())
                            + "% of jobs are assumed to pass on the default branch (defaultBranchShare), and only those can fill it.");
        }
        return sentences;
    }

    /** Adds the cache's figures to macfleet's own row. */
    void addTo(ObjectNode json) {
        json.put("coldSlowdown", assumed.coldSlowdown())
                .put("coldJobs", result.cold().jobs().size());
    }

    private String whichJobs() {
        String started = Formats.count(result.cold().jobs().size(), "job") + " started cold under macfleet";
        if (pool.connector().isEmpty()) {
            return started + ": your own agents keep a machine's workspace once it has finished a job.";
        }
        if (pool.cache().isPresent()) {
            return started + ", before the pool or their machine had the cache.";
        }
        return pool.oneJob()
                ? "Every job starts cold under macfleet, on a new machine. With `reuse` and `cache`, most would be warm."
                : "Every job starts cold under macfleet, since the pool has no `cache`. With one, most would be warm.";
    }

    private String slowdown() {
        if (assumed.coldSlowdown() == 1) {
            return "A cold job is assumed to take no longer than in the history"
                    + (assumed.givenSlowdown() == null
                            ? "; if yours would, put `coldSlowdown` in a --scenario file."
                            : " (coldSlowdown: 1).");
        }
        String factor = RunSummary.plain(assumed.coldSlowdown());
        double added = result.cold().slowedBy(assumed.coldSlowdown()).runningHours()
                - result.cold().runningHours();
        return "A cold job is assumed to take " + factor + " times as long (coldSlowdown: " + factor + "), which adds "
                + RunSummary.tenths(added) + " hours of building. The total prices them like waiting.";
    }
}

package macfleet.cli.offline;

import java.util.ArrayList;
import java.util.List;
import macfleet.Formats;
import macfleet.backtest.baselines.Comparison;
import macfleet.backtest.compare.ComparisonResult;
import macfleet.backtest.history.Trace;
import macfleet.backtest.score.Score;
import macfleet.cli.report.Advice;
import macfleet.config.PoolSettings;
import macfleet.config.SavingsPlan;
import org.apache.commons.lang3.StringUtils;

/** How to run macfleet as a comparison did: what to commit to, what to ask AWS for, and the pool to paste. */
final class ComparisonAdvice {
    private static final int HOURS_A_YEAR = 365 * 24;

    private ComparisonAdvice() {}

    /** {@code given} is the pool as {@code options} read it. */
    static Advice of(
            ReplayOptions options, PoolSettings given, Comparison comparison, Trace trace, ComparisonResult result) {
        boolean choseCommitment = comparison.options().discount() != null;
        List<String> sentences = sentences(result, choseCommitment);
        PoolSettings pool = result.pool();
        PoolYaml yaml = options.readPoolYaml(pool.name());
        if (options.waitCost != null) {
            yaml.set("waitCostPerHour", options.waitCost);
        }
        if (pool.firstTypePrice() != given.firstTypePrice()) {
            yaml.setPrice(pool.typeNames().get(0), pool.firstTypePrice());
        }
        if (choseCommitment) {
            pool.savingsPlan().ifPresentOrElse(yaml::setSavingsPlan, yaml::removeSavingsPlan);
        }
        Double budget = given.monthlyBudget();
        double commitment = pool.savingsPlan()
                .map(plan -> plan.perHour(pool.firstTypePrice()))
                .orElse(0.0);
        if (budget != null && budget < commitment * SavingsPlan.LONGEST_MONTH_HOURS) {
            double needed = Math.ceil(
                    result.ours().run().score().bill() / trace.period().toHours() * SavingsPlan.LONGEST_MONTH_HOURS);
            yaml.set("monthlyBudget", needed);
            sentences.add("The commitment alone is over your monthlyBudget of " + Formats.dollars(budget)
                    + ", so the pool below raises that to " + Formats.dollars(needed) + ", this bill for 31 days.");
        }
        String heading = options.config == null
                ? "# For config/pools.yaml. Replace drain and demand with your own, or with a github or buildkite line.\n"
                : "# For config/pools.yaml.\n";
        if (choseCommitment && pool.savingsPlan().isPresent()) {
            heading += "# macfleet does not buy the Savings Plan. Leave savingsPlan out until you have bought it.\n";
        }
        return new Advice(List.copyOf(sentences), heading + yaml.text());
    }

    private static List<String> sentences(ComparisonResult result, boolean choseCommitment) {
        PoolSettings pool = result.pool();
        List<String> sentences = new ArrayList<>();
        ComparisonResult.HalfLoad half = result.halfLoad();
        if (half != null) {
            SavingsPlan plan = pool.savingsPlan().orElseThrow();
            double perHour = plan.perHour(pool.firstTypePrice());
            sentences.add("With macfleet, commit to " + Formats.count(plan.hosts(), "host") + ": a Savings Plan of "
                    + Formats.dollars(perHour) + " an hour. That is " + Formats.dollars(perHour * HOURS_A_YEAR)
                    + " for each year of its term, used or not.");
            sentences.add("If the load fell by half, the total would be " + totalAndBill(half.committed())
                    + " with that commitment, and " + totalAndBill(half.onDemand()) + " with none.");
        } else if (choseCommitment) {
            sentences.add("With macfleet, commit to nothing: at this discount, no host is needed often enough.");
        }
        sentences.add("Ask Service Quotas for " + result.ours().run().score().peakHosts() + " \"Running Dedicated "
                + StringUtils.substringBefore(pool.typeNames().get(0), ".")
                + " Hosts\", the most that macfleet held at once.");
        return sentences;
    }

    private static String totalAndBill(Score score) {
        return Formats.dollars(score.total()) + " (a bill of " + Formats.dollars(score.bill()) + ")";
    }
}

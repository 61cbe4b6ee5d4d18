package macfleet.cli.report;

import static java.util.Comparator.comparingDouble;
import static macfleet.cli.report.ReportFormats.count;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import macfleet.backtest.baselines.Baselines;
import macfleet.backtest.baselines.HostedRunners;
import macfleet.backtest.baselines.TodayFleet;
import macfleet.backtest.score.Run;
import macfleet.backtest.score.Score;
import org.apache.commons.lang3.StringUtils;

/** The conclusion of a run, for the terminal and the report. It compares macfleet with today and with the cheapest baseline. */
public record Headline(Run ours, List<Run> baselines) {
    /** A smaller share would be printed as 0.0%. */
    private static final double TIE = 0.0005;

    private static final Set<String> NO_AUTOSCALER = Set.of(Baselines.FIXED, TodayFleet.POLICY, HostedRunners.POLICY);

    Optional<Run> bestBaseline() {
        return baselines.stream().min(comparingDouble(run -> run.score().total()));
    }

    Optional<Run> today() {
        return baselines.stream()
                .filter(run -> run.policy().equals(TodayFleet.POLICY))
                .findFirst();
    }

    public String headline() {
        String cost = "In this simulation, macfleet cost "
                + ReportFormats.dollars(ours.score().total()) + " including waiting";
        List<String> comparisons = new ArrayList<>();
        today().ifPresent(today -> comparisons.add(comparedWith(today) + " today's " + PolicyNames.setting(today)));
        bestBaseline()
                .filter(best -> !best.policy().equals(TodayFleet.POLICY))
                .ifPresent(
                        best -> comparisons.add(comparedWith(best) + " the best alternative (" + best.policy() + ")"));
        return cost + (comparisons.isEmpty() ? "" : ": " + String.join(", and ", comparisons)) + ".";
    }

    /** Says so if a way that needs no autoscaler does all the work for no more than macfleet. */
    public Optional<String> betterChoice() {
        return baselines.stream()
                .filter(run -> NO_AUTOSCALER.contains(run.policy()))
                .filter(run -> run.score().jobsLeft() == 0
                        && run.score().total() * (1 - TIE) <= ours.score().total())
                .min(comparingDouble((Run run) -> Math.rint(100 * run.score().total()))
                        .thenComparing(run -> !run.policy().equals(TodayFleet.POLICY)))
                .map(run -> ReportFormats.format(
                        "%s %s the better choice for these jobs: %s%s, for a total of %s.",
                        StringUtils.capitalize(PolicyNames.kind(run)),
                        run.policy().equals(HostedRunners.POLICY) ? "are" : "is",
                        PolicyNames.setting(run),
                        run.score().committedHosts() == 0
                                ? ""
                                : " with " + run.score().committedHosts() + " committed",
                        ReportFormats.dollars(run.score().total())));
    }

    String explanation(double waitCostPerHour) {
        Score score = ours.score();
        List<String> sentences = new ArrayList<>();
        sentences.add(ReportFormats.format(
                "That is an AWS bill of %s, plus %,.1f hours of jobs waiting, priced at %s an hour.",
                ReportFormats.dollars(score.bill()), score.waitHours(), ReportFormats.dollars(waitCostPerHour)));
        bestBaseline()
                .ifPresent(best -> sentences.add(ReportFormats.format(
                        "The best alternative had a bill of %s and %,.1f hours of waiting.",
                        ReportFormats.dollars(best.score().bill()), best.score().waitHours())));
        if (baselines.stream().anyMatch(Baselines::isTuned)) {
            sentences.add("The tuned alternatives had their settings chosen with hindsight, for these very jobs;"
                    + " macfleet saw only the past.");
        }
        baselines.stream()
                .filter(run ->
                        run.policy().equals("queue-10m") && !bestBaseline().equals(Optional.of(run)))
                .forEach(usual -> sentences.add("macfleet cost " + comparedWith(usual)
                        + " queue-10m, the ordinary queue scaling that ends a Mac after 10 idle minutes."));
        return String.join(" ", sentences);
    }

    /** A warning if some jobs never started, which makes the total look too low. Otherwise empty. */
    String warning() {
        int left = ours.score().jobsLeft();
        return left == 0
                ? ""
                : count(left, "job") + " never started under macfleet, so this cost does not cover all the work."
                        + " Check the pool's max and budget.";
    }

    private String comparedWith(Run baseline) {
        double theirs = baseline.score().total();
        double saved = theirs - ours.score().total();
        if (Math.abs(saved) <= TIE * theirs) {
            return "the same as";
        }
        // Round first, so that the saving equals the difference of the two printed totals.
        double shown = Math.abs(saved) < 10
                ? saved
                : Math.rint(theirs) - Math.rint(ours.score().total());
        String share = theirs == 0 ? "" : " (" + ReportFormats.percent(Math.abs(saved) / theirs) + ")";
        return ReportFormats.dollars(Math.abs(shown)) + share + (saved > 0 ? " less than" : " more than");
    }
}

package macfleet.cli.offline;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import macfleet.Formats;
import macfleet.backtest.score.Run;
import macfleet.backtest.score.Score;
import macfleet.cli.report.Advice;
import macfleet.cli.report.Headline;
import macfleet.cli.report.PolicyNames;
import macfleet.cli.terminal.Columns;
import macfleet.cli.terminal.Terminal;

/** A comparison's table, its conclusion and its advice, for the terminal. */
final class ComparisonText {
    private ComparisonText() {}

    /** {@code committed} is whether a Savings Plan is in play. The pool comes last, so that it is easy to copy. */
    static void print(Terminal terminal, List<Run> runs, boolean committed, Advice advice) {
        terminal.say("");
        table(runs, committed).print(terminal, "");
        terminal.say("");
        List<Run> baselines = runs.subList(1, runs.size());
        Columns legend = new Columns("Policy", "What it is");
        baselines.forEach(run -> legend.row(run.policy(), PolicyNames.describe(run)));
        legend.print(terminal, "");
        terminal.say("The tuned baselines know this history in advance, while macfleet starts with nothing learned.");
        terminal.say("");
        Headline headline = new Headline(runs.get(0), baselines);
        terminal.say(headline.headline());
        headline.betterChoice().ifPresent(terminal::say);
        terminal.say("");
        advice.sentences().forEach(terminal::say);
        terminal.say("");
        advice.pool().lines().forEach(terminal::say);
    }

    private static Columns table(List<Run> runs, boolean committed) {
        List<String> headings = new ArrayList<>(
                List.of("Policy", ">Bill", ">Hours waited", ">p95 minutes", ">Total", ">Volumes", ">Peak hosts"));
        if (committed) {
            headings.add(">Committed");
        }
        Columns table = new Columns(headings.toArray(String[]::new));
        for (Run run : runs) {
            Score score = run.score();
            table.row(Stream.of(
                            run.policy(),
                            Formats.dollars(score.bill()),
                            RunSummary.tenths(score.waitHours()),
                            RunSummary.tenths(score.p95Minutes()),
                            Formats.dollars(score.total()),
                            Formats.dollars(score.volumes()),
                            String.valueOf(score.peakHosts()),
                            String.valueOf(score.committedHosts()))
                    .limit(headings.size())
                    .toArray());
        }
        return table;
    }
}

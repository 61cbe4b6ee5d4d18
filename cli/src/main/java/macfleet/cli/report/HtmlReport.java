package macfleet.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static macfleet.cli.report.ReportFormats.count;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import macfleet.BadInput;
import macfleet.backtest.history.Job;
import macfleet.backtest.history.Trace;
import macfleet.backtest.score.Run;
import macfleet.backtest.score.Score;
import org.apache.commons.text.StringSubstitutor;

/** Writes the page that {@code --report} asks for. */
public final class HtmlReport {
    private HtmlReport() {}

    /**
     * Writes the report, replacing the file if it exists.
     *
     * @param title plain text
     * @param runs macfleet's, then any baselines'
     * @param conditions sentences that name the prices, and say which settings bound the policies
     */
    public static void write(
            Path file,
            String title,
            Trace trace,
            List<Run> runs,
            List<String> conditions,
            Advice advice,
            double waitCostPerHour) {
        String page = page(title, trace, runs, conditions, advice, waitCostPerHour);
        try {
            Files.write(file, page.getBytes(UTF_8));
        } catch (NoSuchFileException e) {
            throw new BadInput(file + ": cannot write the report, because its folder does not exist");
        } catch (FileSystemException e) {
            throw new BadInput(
                    file + ": cannot write the report: " + requireNonNullElse(e.getReason(), "no permission"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String page(
            String title, Trace trace, List<Run> runs, List<String> conditions, Advice advice, double waitCostPerHour) {
        ReportData ours = ReportData.of(trace, runs.get(0));
        Headline headline = new Headline(runs.get(0), runs.subList(1, runs.size()));
        ReportData baseline = headline.today()
                .or(headline::bestBaseline)
                .map(run -> ReportData.of(trace, run))
                .orElse(null);
        Span closeUp = ours.busiestDays();
        List<Job> jobs = trace.jobs();
        Span queued = new Span(trace.start().getEpochSecond(), trace.end().getEpochSecond());

        Map<String, String> parts = new HashMap<>();
        parts.put("style", resource("report.css"));
        parts.put("title", ReportFormats.escape(title));
        parts.put(
                "scope",
                ReportFormats.format(
                        "%s over %s, %s",
                        count(jobs.size(), "job"),
                        count(queued.seconds() / Span.DAY, "day"),
                        ReportFormats.days(queued)));
        parts.put("headline", ReportFormats.escape(headline.headline()));
        parts.put("warning", ReportFormats.escape(headline.warning()));
        parts.put("betterChoice", ReportFormats.escape(headline.betterChoice().orElse("")));
        parts.put("explanation", ReportFormats.escape(headline.explanation(waitCostPerHour)));
        parts.put(
                "conditions", ReportFormats.escape(String.join(" ", conditions).replace("`", "")));
        parts.put("advice", ReportFormats.escape(String.join(" ", advice.sentences())));
        parts.put(
                "pool",
                advice.pool().isEmpty() ? "" : fill("pool.html", Map.of("yaml", ReportFormats.escape(advice.pool()))));
        parts.put("figures", figures(ours));
        parts.put(
                "costs",
                baseline == null
                        ? ""
                        : fill(
                                "costs.html",
                                Map.of("table", CostChart.table(runs), "plot", CostChart.plot(runs, waitCostPerHour))));
        parts.put("demand", DemandChart.section(ours, closeUp));
        parts.put("unit", ours.isFleet() ? "machine" : "host");
        parts.put(
                "minimumAllocation", ours.isFleet() ? "" : "AWS keeps a Mac host for at least 24 hours, used or not.");
        parts.put("timelines", HostChart.section(ours, closeUp));
        parts.put("waits", WaitChart.section(ours, baseline));
        parts.put("timings", timings(ours));
        return fill("report.html", parts);
    }

    private static String figures(ReportData data) {
        Score score = data.run().score();
        String unit = data.isFleet() ? "machine" : "host";
        return figure(ReportFormats.dollars(score.bill()), "AWS bill")
                + figure(ReportFormats.minutes(data.waits().average().orElse(0) / 60), "average wait")
                + figure(ReportFormats.minutes(score.p95Minutes()), "or less for 95% of jobs")
                + figure(
                        count(score.peakHosts(), unit),
                        ReportFormats.format(
                                "at the peak, %,d in all", data.timelines().size()))
                + figure(ReportFormats.percent(data.busyShare()), "of paid time ran jobs");
    }

    private static String figure(String value, String meaning) {
        return "<li><b>" + value + "</b>" + meaning + "</li>";
    }

    private static String timings(ReportData data) {
        String boot = ReportFormats.number(data.run().boot().toSeconds() / 60.0);
        return data.isFleet()
                ? "A machine takes jobs " + boot + " minutes after its launch."
                : ReportFormats.format(
                        "A Mac takes jobs %s minutes after its launch. Once it is terminated, AWS scrubs its host for"
                                + " %d minutes, which are not billed but count toward the 24 hours.",
                        boot, data.run().scrub().toMinutes());
    }

    /** Values are put in as they are: a title that looks like a placeholder stays a title. */
    private static String fill(String template, Map<String, String> parts) {
        return new StringSubstitutor(parts)
                .setDisableSubstitutionInValues(true)
                .setEnableUndefinedVariableException(true)
                .replace(resource(template));
    }

    private static String resource(String name) {
        try (InputStream bytes = requireNonNull(HtmlReport.class.getResourceAsStream(name), name)) {
            return new String(bytes.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package macfleet.cli.report;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import macfleet.Formats;
import macfleet.cli.history.MonthReport;
import macfleet.cli.history.MonthTable;
import macfleet.cli.history.PoolMonth;

/** Writes the page of {@code macfleet report}. */
public final class MonthPage {
    private static final int TOP = 12;
    private static final int BOTTOM = 212;

    private MonthPage() {}

    public static void write(Path file, String stack, MonthReport report) {
        String title = stack + ": " + report.title();
        double hostHours =
                report.pools().stream().mapToDouble(PoolMonth::hostHours).sum();
        double kept = report.pools().stream().mapToDouble(PoolMonth::keptHours).sum();
        Map<String, String> parts = new HashMap<>();
        parts.put("title", ReportFormats.escape(title));
        parts.put("bill", ReportFormats.escape(MonthTable.total(report)));
        parts.put("pools", ReportFormats.count(report.pools().size(), "pool"));
        parts.put(
                "notes",
                MonthTable.notes(report).stream()
                        .map(note -> "<p class=\"note\">" + ReportFormats.escape(note.replace("`", "")) + "</p>\n")
                        .collect(joining()));
        parts.put(
                "figures",
                HtmlPage.figure(ReportFormats.escape(MonthTable.total(report)), "for hosts and machines")
                        + HtmlPage.figure(Formats.dollars(report.volumes()), "more for their volumes")
                        + HtmlPage.figure(ReportFormats.format("%,.0f", hostHours), "billed host-hours")
                        + HtmlPage.figure(ReportFormats.format("%,.0f", kept), "of them on kept hosts"));
        parts.put("days", days(report));
        parts.put(
                "tables", MonthTable.of(report).stream().map(MonthPage::section).collect(joining()));
        HtmlPage.write(file, title, HtmlPage.fill("month.html", parts));
    }

    private static String days(MonthReport report) {
        Map<LocalDate, Double> bills = new TreeMap<>();
        report.pools().forEach(pool -> pool.billByDay().forEach((day, bill) -> bills.merge(day, bill, Double::sum)));
        int days = report.month().lengthOfMonth();
        Svg.Scale x = new Svg.Scale(1, days + 1, Svg.LEFT, Svg.RIGHT);
        Svg.Scale y = Svg.Scale.upTo(Collections.max(bills.values()), BOTTOM, TOP);
        Svg svg = new Svg("days", BOTTOM + 28, "The bill of each day");
        svg.valueAxis(y, ReportFormats::dollars);
        for (int day = 1; day <= days; day++) {
            svg.text("middle", x.at(day + 0.5), BOTTOM + 19, Integer.toString(day));
        }
        bills.forEach((day, bill) -> svg.box(
                "bill",
                x.at(day.getDayOfMonth()) + 3,
                y.at(bill),
                x.at(2) - x.at(1) - 6,
                BOTTOM - y.at(bill),
                day + ": " + Formats.dollars(bill)));
        return svg.finish();
    }

    private static String section(MonthTable table) {
        return "<section>\n<h2>" + ReportFormats.escape(table.title()) + "</h2>\n<table class=\"month\">\n"
                + row("th", table.headings())
                + table.rows().stream().map(cells -> row("td", cells)).collect(joining())
                + "</table>\n</section>\n";
    }

    private static String row(String tag, List<String> cells) {
        return cells.stream()
                .map(cell -> "<" + tag + ">" + ReportFormats.escape(cell) + "</" + tag + ">")
                .collect(joining("", "<tr>", "</tr>\n"));
    }
}

package macfleet.cli.jobs;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import macfleet.BadInput;
import macfleet.Formats;
import macfleet.backtest.history.ExportedJobs;
import macfleet.cli.terminal.Failure;
import macfleet.cli.terminal.Terminal;
import macfleet.model.CiJob;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which jobs to export, whatever their source. */
final class ExportOptions {
    private static final int DEFAULT_DAYS = 28;

    /** The longest history that a replay takes. */
    private static final int MAX_DAYS = 1_100;

    @Option(names = "--days", paramLabel = "N", description = "The period's length. Default: " + DEFAULT_DAYS)
    @Nullable
    Integer days;

    @Option(names = "--since", paramLabel = "DATE", description = "The first day, in UTC, in place of --days.")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "DATE", description = "The last day, in UTC. Default: up to now.")
    @Nullable
    String until;

    @Option(
            names = "--label",
            paramLabel = "NAME",
            description = "Only jobs with this label. Repeat it for jobs that have them all. * matches any text.")
    List<String> labels = new ArrayList<>();

    @Option(names = "--queue", paramLabel = "NAME", description = "Only jobs of this Buildkite queue.")
    @Nullable
    String queue;

    ExportPeriod period(Instant now) {
        if (days != null && since != null) {
            throw new BadInput("Give --days or --since, not both.");
        }
        Instant end = now.truncatedTo(ChronoUnit.SECONDS);
        if (until != null) {
            end = Collections.min(List.of(end, midnight("--until", until).plus(Duration.ofDays(1))));
        }
        Instant start = since != null
                ? midnight("--since", since)
                : end.minus(Duration.ofDays(requireNonNullElse(days, DEFAULT_DAYS)));
        if (!start.isBefore(end) || start.isBefore(end.minus(Duration.ofDays(MAX_DAYS)))) {
            throw new BadInput(
                    since == null
                            ? "--days takes a number from 1 to " + MAX_DAYS + "."
                            : "--since takes a day from the " + MAX_DAYS + " before " + Formats.time(end) + ".");
        }
        return new ExportPeriod(start, end);
    }

    /** The period as it was asked for. Unlike its times, this is the same when a command is run again. */
    String periodAsGiven() {
        return requireNonNullElse(days, DEFAULT_DAYS) + " " + since + " " + until;
    }

    ExportedJobs select(Collection<CiJob> jobs, ExportPeriod period) {
        ExportedJobs exported = new ExportedJobs(labels, queue);
        jobs.stream().filter(job -> period.contains(job.queuedAt())).forEach(exported::add);
        exported.checkFilter();
        return exported;
    }

    /** Prints the table in one piece. It fails if the table is empty or cannot be written. */
    static void print(Terminal terminal, ExportedJobs exported, ExportPeriod period) {
        exported.notes().forEach(terminal.err()::println);
        if (exported.size() == 0) {
            throw new Failure("No job ran " + period.describe() + ". --days sets a longer period.");
        }
        terminal.out().print(exported.csv());
        if (terminal.out().checkError()) {
            throw new Failure("Standard output could not be written, so the CSV is not whole.");
        }
        terminal.err().println("Exported " + Formats.count(exported.size(), "job") + " " + period.describe() + ".");
    }

    private static Instant midnight(String option, String date) {
        try {
            return LocalDate.parse(date).atStartOfDay().toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new BadInput(option + " takes a date such as 2026-09-30.");
        }
    }
}

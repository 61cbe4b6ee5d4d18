package macfleet.cli.trial;

import static java.util.Comparator.comparing;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import macfleet.BadInput;
import macfleet.Formats;
import macfleet.cli.jobs.JobsCommand;
import macfleet.cli.stack.StackCommands;
import macfleet.cli.terminal.CommandRunner;
import macfleet.cli.terminal.Failure;
import macfleet.cli.terminal.Terminal;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.stack.RecordingTelemetry;
import org.codehaus.plexus.util.cli.CommandLineUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Reads commands and runs them, until {@code quit} or the end of the input. No command that could reach a real service is among them. */
final class Prompt {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("EEE HH:mm", Locale.ENGLISH).withZone(ZoneOffset.UTC);
    private static final Duration TICK = Duration.ofMillis(200);
    private static final Set<String> SHELL_OPERATORS = Set.of("|", ">", ">>", "<", ";", "&&");

    private final TrialStack stack;
    private final TrialClock clock;
    private final TrialCommands own;
    private final Queue<String> announcements;
    private final Terminal terminal;

    /** {@code announcements} are printed as they come, between commands. */
    Prompt(TrialStack stack, TrialClock clock, TrialCommands own, Queue<String> announcements, Terminal terminal) {
        this.stack = stack;
        this.clock = clock;
        this.own = own;
        this.announcements = announcements;
        this.terminal = terminal;
    }

    /** Returns the exit code: that of the first command that failed if they came from a pipe, and otherwise 0. */
    int run() {
        int firstFailure = 0;
        while (!own.hasQuit) {
            showPrompt();
            String line = readLine();
            if (line == null || !terminal.interactive()) {
                terminal.err().println(line == null ? "" : line);
            }
            if (line == null) {
                break;
            }
            int code = execute(line);
            firstFailure = firstFailure == 0 ? code : firstFailure;
        }
        return terminal.interactive() ? 0 : firstFailure;
    }

    private int execute(String line) {
        try {
            return execute(words(line));
        } catch (BadInput | NotModelled e) {
            terminal.err().println(e.getMessage());
            return CommandRunner.exitCode(e);
        }
    }

    private int execute(List<String> words) {
        if (words.isEmpty()) {
            return 0;
        }
        // Made anew, since a command keeps its options in its fields.
        CommandLine commands = new CommandLine(own);
        StackCommands.all(terminal, stack::locate).forEach(commands::addSubcommand);
        commands.addSubcommand(JobsCommand.ofStack(terminal, stack::locate));
        String name = words.get(0);
        if (name.equals("help")) {
            return execute(
                    Stream.concat(words.stream().skip(1), Stream.of("--help")).toList());
        }
        if (!name.startsWith("-") && !commands.getSubcommands().containsKey(name)) {
            throw new BadInput("`try` has no command " + Formats.quoted(name) + ". `help` lists those that it has.");
        }
        if (words.stream().anyMatch(SHELL_OPERATORS::contains)) {
            throw new BadInput(
                    "This is not a shell. To keep a command's output: echo 'report --csv' | ./macfleet try > FILE");
        }
        return CommandRunner.run(commands, terminal, words.toArray(String[]::new));
    }

    /** Without the program's name, and none for a comment. */
    private static List<String> words(String line) {
        String command = line.replaceAll("\\h", " ").strip().replaceFirst("^(#.*|(\\S*/)?macfleet( |$))", "");
        try {
            return List.of(CommandLineUtils.translateCommandline(command));
        } catch (Exception unbalanced) {
            throw new BadInput("A quote is not closed.");
        }
    }

    private void showPrompt() {
        printNews();
        terminal.err().print(TIME.format(clock.now()) + "> ");
        terminal.err().flush();
    }

    /**
     * Null at the end of the input. The line is read on another thread, since the simulation is not thread-safe and
     * must stay on this one.
     */
    private @Nullable String readLine() {
        FutureTask<@Nullable String> line = new FutureTask<>(terminal.in()::readLine);
        Thread reader = new Thread(line, "prompt");
        reader.setDaemon(true);
        reader.start();
        while (true) {
            try {
                return line.get(TICK.toMillis(), MILLISECONDS);
            } catch (TimeoutException nothingTypedYet) {
                tick();
            } catch (ExecutionException e) {
                throw new Failure("The input cannot be read: " + e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return null;
            }
        }
    }

    private void tick() {
        if (terminal.interactive()) {
            clock.follow(TICK);
            if (hasNews()) {
                terminal.err().println();
                showPrompt();
            }
        }
    }

    private boolean hasNews() {
        return !announcements.isEmpty()
                || !stack.telemetry.alerts.isEmpty()
                || !stack.telemetry.resolved.isEmpty()
                || !stack.telemetry.unexpectedErrors.isEmpty();
    }

    private void printNews() {
        for (var alert : Stream.concat(stack.telemetry.alerts.stream(), stack.telemetry.resolved.stream())
                .sorted(comparing(RecordingTelemetry.SentAlert::at))
                .toList()) {
            terminal.err().println("Alert, " + TIME.format(alert.at()) + ": " + alert.subject());
            alert.text()
                    .lines()
                    .filter(line -> !line.isBlank())
                    .forEach(line -> terminal.err().println("  " + line));
        }
        stack.telemetry.unexpectedErrors.stream().findFirst().ifPresent(bug -> bug.printStackTrace(terminal.err()));
        announcements.forEach(terminal.err()::println);
        stack.telemetry.alerts.clear();
        stack.telemetry.resolved.clear();
        stack.telemetry.unexpectedErrors.clear();
        announcements.clear();
    }
}

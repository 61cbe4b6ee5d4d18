package macfleet.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import macfleet.Json;
import me.tongfei.progressbar.InteractiveConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** Results go to {@code out}; progress, questions and notes go to {@code err}. */
public record Terminal(PrintWriter out, PrintWriter err, BufferedReader in, boolean interactive) {
    private static final int STEPS = 100;

    /** The launcher says whether standard error is a terminal, which Java cannot find out. */
    public static Terminal system() {
        Charset charset = Charset.defaultCharset();
        return new Terminal(
                // Results are saved as files, and those are read as UTF-8 whatever the locale.
                new PrintWriter(System.out, true, UTF_8),
                new PrintWriter(System.err, true, charset),
                new BufferedReader(new InputStreamReader(System.in, charset)),
                Boolean.getBoolean("macfleet.terminal"));
    }

    public void say(String line) {
        out.println(line);
    }

    public void json(Object value) {
        out.println(Json.MAPPER.valueToTree(value).toPrettyString());
    }

    /** Asks a yes-or-no question. Any answer but yes counts as no, and so does the end of the input. */
    public boolean confirm(String question) {
        err.print(question + " [y/N] ");
        err.flush();
        try {
            return requireNonNullElse(in.readLine(), "").strip().matches("(?i)y|yes");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs work that reports its progress from 0 to 1, and shows a progress bar on a terminal. */
    public <T> T withProgress(String task, Function<DoubleConsumer, T> work) {
        if (!interactive) {
            return work.apply(done -> {});
        }
        try (ProgressBar bar = new ProgressBarBuilder()
                .setTaskName(task)
                .setInitialMax(STEPS)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .setConsumer(new InteractiveConsoleProgressBarConsumer(System.err, 79))
                .clearDisplayOnFinish()
                .build()) {
            return work.apply(done -> bar.stepTo(Math.round(done * STEPS)));
        }
    }
}

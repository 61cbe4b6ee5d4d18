package macfleet.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import macfleet.BadInput;
import org.apache.commons.text.StringSubstitutor;

/** The frame, the style and the templates that every page shares. */
final class HtmlPage {
    private HtmlPage() {}

    /** Replaces the file if it exists. {@code title} is plain text, and {@code body} is HTML. */
    static void write(Path file, String title, String body) {
        String page = fill(
                "page.html",
                Map.of("title", ReportFormats.escape(title), "style", resource("report.css"), "body", body));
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

    /** Both are HTML. */
    static String figure(String value, String meaning) {
        return "<li><b>" + value + "</b>" + meaning + "</li>";
    }

    /** Values are put in as they are: a title that looks like a placeholder stays a title. */
    static String fill(String template, Map<String, String> parts) {
        return new StringSubstitutor(parts)
                .setDisableSubstitutionInValues(true)
                .setEnableUndefinedVariableException(true)
                .replace(resource(template));
    }

    private static String resource(String name) {
        try (InputStream bytes = requireNonNull(HtmlPage.class.getResourceAsStream(name), name)) {
            return new String(bytes.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

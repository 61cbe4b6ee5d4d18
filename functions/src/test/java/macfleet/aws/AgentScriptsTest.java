package macfleet.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentScriptsTest {
    private static final String INSTALL = AgentScripts.install("http://127.0.0.1:9", "i-1", false, 0);

    /** A document may have 64 KB with its parameters. A quarter is left for the document itself. */
    @Test
    void theScriptsFitRunCommandAndHaveNothingThatItExpands() {
        assertThat(List.of(INSTALL, AgentScripts.drain(), AgentScripts.log()))
                .allSatisfy(script -> assertThat(script.replaceAll("[\"\\\\\n]", "\\\\$0"))
                        .as("with JSON's escapes")
                        .hasSizeLessThan(48 * 1024)
                        .matches("\\p{ASCII}+")
                        .doesNotContain("{{"));
    }

    @Test
    void everyFileOfTheAgentIsSent() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("agent"))) {
            assertThat(files)
                    .isNotEmpty()
                    .allSatisfy(
                            file -> assertThat(INSTALL + AgentScripts.drain()).contains(Files.readString(file)));
        }
    }

    @Test
    void oneLineHasTheNumberOfSlots() {
        assertThat(AgentScripts.install("http://127.0.0.1:9", "i-1", false, 2).lines())
                .filteredOn(line -> line.contains("slots="))
                .containsExactly("slots=2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AgentScripts.install("http://127.0.0.1:9", "i-1", false, 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"i-1\njobsUseInstanceRole=true", "{{ssm:name}}"})
    void anArgumentThatQuotesCannotProtectIsRefused(String machineId) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AgentScripts.install("http://127.0.0.1:9", machineId, false, 0));
    }
}

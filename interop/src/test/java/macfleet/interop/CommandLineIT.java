package macfleet.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import macfleet.interop.PackagedCli.Output;
import org.junit.jupiter.api.Test;

/** The packaged command line, as a process of its own. */
class CommandLineIT {
    @Test
    void anOperatorTakesAPoolFromDoctorToRetirement() throws Exception {
        MotoPool pool = new MotoPool(Shared.STACK, "manual");

        JsonNode findings = macfleet("doctor manual --json").json().required("findings");
        // moto cannot simulate an IAM policy, and has neither a Price List nor EC2's quotas.
        assertThat(findings)
                .filteredOn(finding -> finding.path("level").asText().equals("unchecked"))
                .extracting(finding -> finding.path("check").asText())
                .containsExactly("drain-access", "host-quota", "prices");
        assertThat(findings.toString()).contains("HTTP status 500", "NoSuchResourceException");
        assertThat(macfleet("plan manual").succeeded()).startsWith("manual: planned, target 0");

        Output unconfirmed = macfleet("scale manual 1");
        assertThat(unconfirmed.status()).isEqualTo(1);
        assertThat(unconfirmed.err()).contains("24 hours", "--yes");
        assertThat(pool.hosts()).isEmpty();

        assertThat(macfleet("scale manual 1 --yes").succeeded())
                .contains(pool.hosts().get(0));
        assertThat(macfleet("status manual").succeeded())
                .contains("at least 1", "1 ready", pool.hosts().get(0));

        assertThat(macfleet("pause manual").succeeded()).contains("[paused]");
        pool.age(Duration.ofHours(1));
        assertThat(macfleet("resume manual --json").json().findValuesAsText("reason"))
                .doesNotContain("paused");

        assertThat(macfleet("retire manual").succeeded()).contains("Retiring goes on by itself");
        assertThat(pool.machines()).isEmpty();
        assertThat(pool.hosts()).as("hosts within their 24 hours").hasSize(1);
    }

    @Test
    void aMistakeIsExplainedWithoutAStackTrace() throws Exception {
        Output noStack = PackagedCli.run("status --stack absent", Map.of());
        assertThat(noStack.status()).isEqualTo(2);
        assertThat(noStack.err()).startsWith("There is no stack 'absent'").hasLineCount(1);

        Output noPool = macfleet("pause manaul");
        assertThat(noPool.status()).isEqualTo(2);
        assertThat(noPool.err()).contains("did you mean \"manual\"?").doesNotContain("stackTrace", "\tat ");
    }

    private static Output macfleet(String arguments) throws IOException, InterruptedException {
        return PackagedCli.run(arguments + " --stack " + Shared.STACK.name(), Map.of());
    }
}

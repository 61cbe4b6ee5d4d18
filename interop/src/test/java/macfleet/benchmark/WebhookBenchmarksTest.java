package macfleet.benchmark;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class WebhookBenchmarksTest {
    @Test
    void aWebhookDoesNotWaitForTheNextMinute() {
        WebhookLatency latency = new WebhookLatency();

        assertThat(latency.seconds(List.of()).getMax()).isLessThan(5);
        assertThat(latency.seconds(List.of(ofSeconds(2))).getMax()).isLessThan(5);
    }

    @Test
    void aBurstLosesNothingAndStartsFewExecutions() {
        WebhookBurst burst = new WebhookBurst(ofSeconds(10));

        assertThat(burst.throttled).isZero();
        assertThat(burst.lost).isZero();
        assertThat(burst.wakes).isBetween(1L, 12L);
        assertThat(burst.executions).isBetween(1L, 10L);
    }
}

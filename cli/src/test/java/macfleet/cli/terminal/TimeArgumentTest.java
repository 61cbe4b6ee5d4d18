package macfleet.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import macfleet.BadInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeArgumentTest {
    /** A Thursday, and 13:00 in Berlin. */
    private static final Instant NOW = Instant.parse("2027-01-07T12:00:00Z");

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource({
        "2027-01-05T14:30Z,01-05T14:30",
        "2027-01-05T14:30:00.000-08:00,01-05T22:30",
        "2027-01-05T14:30,01-05T13:30",
        "2027-01-05 14:30 utc,01-05T14:30",
        "2027-01-05 9:30 America/New_York,01-05T14:30",
        "3h ago,01-07T09:00",
        "1 day 2 hours ago,01-06T10:00",
        "Tuesday 14:30,01-05T13:30",
        "tue at 2:30pm,01-05T13:30",
        "thursday 12:00,01-07T11:00",
        "yesterday 12am,01-05T23:00",
        "14:30,01-06T13:30",
        "now,01-07T12:00"
    })
    void aPastTime(String text, String utc) {
        assertThat(TimeArgument.past(text, NOW, BERLIN).instant()).isEqualTo("2027-" + utc + ":00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "in 90 minutes,01-07T13:30",
        "2027-10-31 02:30 +01:00,10-31T01:30",
        "tuesday 14:30,01-12T13:30",
        "thursday 14:30,01-07T13:30",
        "thursday 9:00,01-14T08:00",
        "next thursday 14:30,01-14T13:30",
        "tomorrow 9am,01-08T08:00",
        "09:00,01-08T08:00"
    })
    void aFutureTime(String text, String utc) {
        assertThat(TimeArgument.future(text, NOW, BERLIN).instant()).isEqualTo("2027-" + utc + ":00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "tuesday", "2027-01-05", "2026-02-30 10:00", "25:00", "13pm", "14", "t 9:00"})
    void anythingElseIsRefusedWithExamples(String text) {
        assertThatThrownBy(() -> TimeArgument.past(text, NOW, BERLIN))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("3h ago");
    }

    @Test
    void aTimeOnTheWrongSideOfNowIsRefusedWithHowItWasRead() {
        assertThatThrownBy(() -> TimeArgument.past("tomorrow 9:00", NOW, BERLIN))
                .hasMessageContaining("Friday 2027-01-08 09:00 Europe/Berlin (2027-01-08 08:00 UTC)");
        assertThatThrownBy(() -> TimeArgument.future("3h ago", NOW, BERLIN)).hasMessageContaining("has passed");
    }

    @ParameterizedTest
    @CsvSource({
        "2027-03-28 02:30,does not exist in Europe/Berlin",
        "2027-10-31 02:30,Put +02:00 or +01:00",
        "9:00 PST,is not a time zone"
    })
    void aTimeThatIsNotOneInstantIsRefusedWithItsCause(String text, String cause) {
        assertThatThrownBy(() -> TimeArgument.future(text, NOW, BERLIN))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining(cause);
    }
}

package macfleet.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Random;
import macfleet.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManualRequestTest {
    private static final Instant START = Instant.parse("2026-03-02T00:00:00Z");

    private static ManualRequest any(Random random, Instant at) {
        List<ManualOverride.Mode> modes = List.of(ManualOverride.Mode.values());
        ManualOverride.Mode mode = modes.get(random.nextInt(modes.size()));
        boolean sized = mode == ManualOverride.Mode.AT_LEAST || mode == ManualOverride.Mode.EXACTLY;
        Instant later = at.plusSeconds(60L * (1 + random.nextInt(5)));
        return switch (random.nextInt(5)) {
            case 0 -> new ManualRequest.Booking(1 + random.nextInt(3), later, later.plusSeconds(600), at);
            case 1 -> new ManualRequest.OneMachine("i-" + random.nextInt(3), random.nextBoolean() ? later : null, at);
            default -> new ManualRequest.SetMode(mode, sized ? 2 : 0, false, at, sized ? later : null);
        };
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aRetriedRequestChangesNothingAndWhatIsStoredReadsBack(long seed) {
        Random random = new Random(seed);
        ManualOverride standing = ManualOverride.NONE;
        for (int minute = 0; minute < 300; minute++) {
            ManualRequest request = any(random, START.plusSeconds(60L * minute));
            standing = request.applyTo(standing);

            assertThat(request.applyTo(standing)).as("%s", request).isEqualTo(standing);
            assertThat(Json.read(Json.write(standing), ManualOverride.class)).isEqualTo(standing);
        }
    }
}

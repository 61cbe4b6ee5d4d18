package macfleet.sim.cloud;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import macfleet.Json;

/** Wraps an event's detail in EventBridge's standard fields. */
public final class EventEnvelope {
    private EventEnvelope() {}

    public static JsonNode of(SimAccount cloud, String source, String type, Map<String, ?> detail) {
        return Json.MAPPER.valueToTree(fields(cloud, source, type, detail));
    }

    /** The same event, as a handler takes it. */
    public static Map<String, Object> fields(SimAccount cloud, String source, String type, Map<String, ?> detail) {
        return Map.of(
                "source",
                source,
                "detail-type",
                type,
                "account",
                SimAccount.ACCOUNT,
                "region",
                SimAccount.REGION,
                "time",
                cloud.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                "detail",
                detail);
    }
}

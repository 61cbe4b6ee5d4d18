package macfleet.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Stream;
import macfleet.Json;
import macfleet.workflow.ExecutionOutput;
import macfleet.workflow.PoolReport;
import macfleet.workflow.Services;

/** The {@code Report} state. */
public final class ReportHandler extends Handler {
    public ReportHandler() {
        this(LambdaServices.primed());
    }

    public ReportHandler(Services services) {
        super(services);
    }

    @Override
    Object handle(JsonNode event) {
        return ExecutionOutput.of(Stream.concat(
                        event.required("pools").valueStream(),
                        event.path("done").valueStream())
                .map(report -> Json.MAPPER.convertValue(report, PoolReport.class))
                .toList());
    }
}

package macfleet.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Iterator;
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
        Iterator<JsonNode> fromMap = event.required("pools").elements();
        return ExecutionOutput.of(event.required("reports")
                .valueStream()
                .map(report -> report.isNull() ? fromMap.next() : report)
                .map(report -> Json.MAPPER.convertValue(report, PoolReport.class))
                .toList());
    }
}

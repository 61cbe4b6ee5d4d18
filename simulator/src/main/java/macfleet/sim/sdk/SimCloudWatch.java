package macfleet.sim.sdk;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import macfleet.Lists;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimMetrics;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.AlarmType;
import software.amazon.awssdk.services.cloudwatch.model.CompositeAlarm;
import software.amazon.awssdk.services.cloudwatch.model.DescribeAlarmsRequest;
import software.amazon.awssdk.services.cloudwatch.model.DescribeAlarmsResponse;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.cloudwatch.model.GetMetricDataRequest;
import software.amazon.awssdk.services.cloudwatch.model.GetMetricDataResponse;
import software.amazon.awssdk.services.cloudwatch.model.Metric;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataResult;
import software.amazon.awssdk.services.cloudwatch.model.ScanBy;
import software.amazon.awssdk.services.cloudwatch.model.StateValue;

/** CloudWatch. */
public final class SimCloudWatch implements CloudWatchClient {
    private final SimCaller caller;
    private final SimAccount cloud;

    public SimCloudWatch(SimCaller caller) {
        this.caller = caller;
        this.cloud = caller.cloud;
    }

    @Override
    public GetMetricDataResponse getMetricData(GetMetricDataRequest request) {
        ModelledParameters.only(request, "MetricDataQueries", "StartTime", "EndTime", "ScanBy", "NextToken");
        ModelledParameters.expect(request.scanBy() == ScanBy.TIMESTAMP_ASCENDING, "the newest samples first");
        return caller.read("cloudwatch:GetMetricData", () -> {
            ModelledParameters.atMost(500, request.metricDataQueries(), "queries");
            Page<MetricDataQuery> page =
                    Page.of(caller.transport, request.metricDataQueries(), request.nextToken(), 500);
            caller.transport.metricsRead += page.items().size();
            return GetMetricDataResponse.builder()
                    .metricDataResults(Lists.map(page.items(), query -> result(query, request)))
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    @Override
    public DescribeAlarmsResponse describeAlarms(DescribeAlarmsRequest request) {
        ModelledParameters.only(request, "AlarmNames", "AlarmTypes", "MaxRecords", "NextToken");
        return caller.read("cloudwatch:DescribeAlarms", () -> {
            ModelledParameters.atMost(100, request.alarmNames(), "alarm names");
            Page<String> page = Page.of(caller.transport, request.alarmNames(), request.nextToken(), 100);
            List<MetricAlarm> plain = new ArrayList<>();
            List<CompositeAlarm> composite = new ArrayList<>();
            for (String name : page.items()) {
                Boolean firing = cloud.alarms.firing(name);
                StateValue state = Boolean.TRUE.equals(firing) ? StateValue.ALARM : StateValue.OK;
                if (firing != null && !cloud.alarms.composite.contains(name)) {
                    plain.add(MetricAlarm.builder()
                            .alarmName(name)
                            .stateValue(state)
                            .build());
                } else if (firing != null && request.alarmTypes().contains(AlarmType.COMPOSITE_ALARM)) {
                    composite.add(CompositeAlarm.builder()
                            .alarmName(name)
                            .stateValue(state)
                            .build());
                }
            }
            return DescribeAlarmsResponse.builder()
                    .metricAlarms(plain)
                    .compositeAlarms(composite)
                    .nextToken(page.nextToken())
                    .build();
        });
    }

    @Override
    public String serviceName() {
        return SERVICE_NAME;
    }

    @Override
    public void close() {}

    private MetricDataResult result(MetricDataQuery query, GetMetricDataRequest request) {
        ModelledParameters.only(query, "Id", "MetricStat");
        ModelledParameters.expect(query.metricStat().period() == 60, "a period of other than a minute");
        Metric metric = query.metricStat().metric();
        Map<String, String> dimensions = metric.dimensions().stream().collect(toMap(Dimension::name, Dimension::value));
        SimMetrics.Series series = cloud.metrics.read(
                new SimMetrics.Key(metric.namespace(), metric.metricName(), dimensions),
                request.startTime(),
                request.endTime());
        return MetricDataResult.builder()
                .id(query.id())
                .timestamps(series.times())
                .values(series.values())
                .build();
    }
}

package macfleet.aws;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import macfleet.Lists;
import macfleet.config.DemandSettings;
import macfleet.config.PoolSettings;
import macfleet.demand.AlarmState;
import macfleet.model.Reading;
import macfleet.policy.DemandHistory;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.AlarmType;
import software.amazon.awssdk.services.cloudwatch.model.DescribeAlarmsResponse;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.cloudwatch.model.GetMetricDataResponse;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataResult;
import software.amazon.awssdk.services.cloudwatch.model.ScanBy;
import software.amazon.awssdk.services.cloudwatch.model.StateValue;

/** Reads queue metrics and alarm states from CloudWatch. */
public final class CloudWatchDemand {
    /** The most names that DescribeAlarms takes, and its largest page. */
    private static final int ALARMS_PER_CALL = 100;

    private static final int MOST_JOBS = 1_000_000;

    private final CloudWatchClient cloudWatch;

    public CloudWatchDemand(CloudWatchClient cloudWatch) {
        this.cloudWatch = cloudWatch;
    }

    /** The queued and running jobs from {@code from} until now, by pool name. A pool with no samples is left out. */
    public Reading<Map<String, DemandHistory>> jobCounts(List<PoolSettings> pools, Instant from, Instant now) {
        Map<String, DemandSettings.Queue> queues = new HashMap<>();
        for (PoolSettings pool : pools) {
            if (pool.demand().queue() != null) {
                queues.put(pool.name(), pool.demand().queue());
            }
        }
        return AwsReads.attempt("the queue metrics", () -> {
            Map<DemandSettings.Queue, DemandHistory> byQueue = read(queues.values(), from, now);
            Map<String, DemandHistory> byPool = new HashMap<>();
            queues.forEach((pool, queue) -> byPool.compute(pool, (same, absent) -> byQueue.get(queue)));
            return byPool;
        });
    }

    /** The alarms' states, by name. An alarm that does not exist is left out. */
    public Reading<Map<String, AlarmState>> alarms(List<PoolSettings> pools) {
        Set<String> names = new LinkedHashSet<>();
        pools.forEach(pool -> pool.demand().alarms().forEach(alarm -> names.add(alarm.name())));
        return AwsReads.attempt("the alarms", () -> alarmStates(List.copyOf(names)));
    }

    /** Each queue's samples, from its first in the span to its last. A queue with none is left out. */
    public Map<DemandSettings.Queue, DemandHistory> read(
            Collection<DemandSettings.Queue> queues, Instant from, Instant now) {
        if (queues.isEmpty()) {
            return Map.of();
        }
        Instant start = from.truncatedTo(ChronoUnit.MINUTES);
        int minutes = (int) Duration.between(start, now).toMinutes() + 1;
        Set<DemandSettings.Metric> metrics = new LinkedHashSet<>();
        for (DemandSettings.Queue queue : queues) {
            metrics.add(queue.queued());
            Optional.ofNullable(queue.running()).ifPresent(metrics::add);
        }
        Map<DemandSettings.Metric, int[]> samples = read(List.copyOf(metrics), start, minutes);
        Map<DemandSettings.Queue, DemandHistory> histories = new HashMap<>();
        for (DemandSettings.Queue queue : queues) {
            int[] queued = requireNonNull(samples.get(queue.queued()));
            int[] running = queue.running() == null ? new int[minutes] : requireNonNull(samples.get(queue.running()));
            join(start, queued, running).ifPresent(history -> histories.put(queue, history));
        }
        return histories;
    }

    /** The state of each of these alarms that exists. */
    public Map<String, AlarmState> alarmStates(List<String> names) {
        Map<String, AlarmState> states = new HashMap<>();
        for (List<String> batch : Batches.of(names, ALARMS_PER_CALL)) {
            for (DescribeAlarmsResponse page : cloudWatch.describeAlarmsPaginator(request -> request.alarmNames(batch)
                    .alarmTypes(AlarmType.METRIC_ALARM, AlarmType.COMPOSITE_ALARM)
                    .maxRecords(ALARMS_PER_CALL))) {
                page.metricAlarms().forEach(alarm -> states.put(alarm.alarmName(), state(alarm.stateValue())));
                page.compositeAlarms().forEach(alarm -> states.put(alarm.alarmName(), state(alarm.stateValue())));
            }
        }
        return states;
    }

    private Map<DemandSettings.Metric, int[]> read(List<DemandSettings.Metric> metrics, Instant start, int minutes) {
        Map<DemandSettings.Metric, int[]> samples = new HashMap<>();
        List<MetricDataQuery> queries = new ArrayList<>();
        for (DemandSettings.Metric metric : metrics) {
            int[] values = new int[minutes];
            Arrays.fill(values, DemandHistory.MISSING);
            samples.put(metric, values);
            queries.add(query("m" + queries.size(), metric));
        }
        for (GetMetricDataResponse page :
                cloudWatch.getMetricDataPaginator(request -> request.metricDataQueries(queries)
                        .startTime(start)
                        .endTime(start.plus(Duration.ofMinutes(minutes)))
                        .scanBy(ScanBy.TIMESTAMP_ASCENDING))) {
            for (MetricDataResult result : page.metricDataResults()) {
                DemandSettings.Metric metric =
                        metrics.get(Integer.parseInt(result.id().substring(1)));
                fill(requireNonNull(samples.get(metric)), start, result);
            }
        }
        return samples;
    }

    private static void fill(int[] byMinute, Instant start, MetricDataResult result) {
        // The SDK's lists are wrapped, and slow to read one element at a time.
        Instant[] times = result.timestamps().toArray(new Instant[0]);
        Double[] values = result.values().toArray(new Double[0]);
        for (int point = 0; point < values.length; point++) {
            int minute = (int) ((times[point].getEpochSecond() - start.getEpochSecond()) / 60);
            byMinute[minute] = Math.max(0, Math.min(MOST_JOBS, (int) Math.ceil(values[point])));
        }
    }

    private static AlarmState state(@Nullable StateValue value) {
        return value == StateValue.ALARM
                ? AlarmState.ALARM
                : value == StateValue.OK ? AlarmState.OK : AlarmState.INSUFFICIENT_DATA;
    }

    private static MetricDataQuery query(String id, DemandSettings.Metric metric) {
        List<Dimension> dimensions = Lists.map(
                metric.dimensions().entrySet(),
                each -> Dimension.builder()
                        .name(each.getKey())
                        .value(each.getValue())
                        .build());
        return MetricDataQuery.builder()
                .id(id)
                .metricStat(stat -> stat.period(60)
                        .stat(metric.statistic())
                        .metric(named -> named.namespace(metric.namespace())
                                .metricName(metric.name())
                                .dimensions(dimensions)))
                .build();
    }

    /**
     * A minute counts only if it has both a queued and a running count. Either count alone would understate the demand.
     */
    private static Optional<DemandHistory> join(Instant start, int[] rawQueued, int[] rawRunning) {
        int[] queued = DemandHistory.withShortGapsFilled(rawQueued);
        int[] running = DemandHistory.withShortGapsFilled(rawRunning);
        int first = -1;
        int last = -1;
        for (int minute = 0; minute < queued.length; minute++) {
            if (queued[minute] == DemandHistory.MISSING || running[minute] == DemandHistory.MISSING) {
                queued[minute] = DemandHistory.MISSING;
                running[minute] = DemandHistory.MISSING;
            } else {
                first = first < 0 ? minute : first;
                last = minute;
            }
        }
        return first < 0
                ? Optional.empty()
                : Optional.of(new DemandHistory(
                        start.plus(Duration.ofMinutes(first)),
                        Arrays.copyOfRange(queued, first, last + 1),
                        Arrays.copyOfRange(running, first, last + 1)));
    }
}

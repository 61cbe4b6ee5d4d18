package macfleet.config;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pool's {@code demand} section, and its connector, which takes the place of {@code queue}. */
public record DemandSettings(
        @Nullable Queue queue,
        List<Alarm> alarms,
        List<Schedule> schedules,
        @Nullable ConnectorSettings connector) {
    public DemandSettings(@Nullable Queue queue, List<Alarm> alarms, List<Schedule> schedules) {
        this(queue, alarms, schedules, null);
    }

    /** Whether the pool sees its queued jobs, through metrics or a connector. */
    public boolean followsQueue() {
        return queue != null || connector != null;
    }

    public boolean countsRunningJobs() {
        return connector != null || (queue != null && queue.running != null);
    }

    public int jobsPerMachine() {
        return queue != null
                ? queue.jobsPerMachine
                : vms().map(VmSettings::perMac).orElse(1);
    }

    public Optional<VmSettings> vms() {
        return connector == null
                ? Optional.empty()
                : Optional.ofNullable(connector.jobs().vms());
    }

    /** The CI system's job counts in CloudWatch. */
    public record Queue(Metric queued, @Nullable Metric running, int jobsPerMachine) {}

    /** A CloudWatch metric and the statistic to read it with. */
    public record Metric(String namespace, String name, Map<String, String> dimensions, String statistic) {}

    /** A step taken while an alarm is in ALARM: positive for {@code add}, negative for {@code remove}. */
    public record Alarm(String name, int step, Duration every) {}

    /** A weekly floor. When {@code to} is not after {@code from}, the window ends on the next day. */
    public record Schedule(List<DayOfWeek> days, LocalTime from, LocalTime to, ZoneId timeZone, int min) {}
}

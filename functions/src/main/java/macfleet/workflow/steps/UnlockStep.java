package macfleet.workflow.steps;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import macfleet.Lists;
import macfleet.aws.AlertMessage;
import macfleet.aws.AwsErrorKind;
import macfleet.history.ExecutionRecord;
import macfleet.state.Action;
import macfleet.state.AlertedProblem;
import macfleet.state.Backoff;
import macfleet.state.BackoffKey;
import macfleet.state.Decision;
import macfleet.state.LockedPlan;
import macfleet.state.Reason;
import macfleet.state.SentAlerts;
import macfleet.store.DecisionLog;
import macfleet.workflow.PoolReport;
import macfleet.workflow.Services;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** A pass's last step, also after a failure: sends its alerts, releases the lock and reports. */
public final class UnlockStep {

    private UnlockStep() {}

    /** {@code error} is what a step failed with, if one did. */
    public static PoolReport run(Services services, String pool, String execution, @Nullable String error) {
        StepContext step = StepContext.find(services, pool, execution).orElse(null);
        if (step == null) {
            return error != null
                    ? PoolReport.of(pool, PoolReport.Outcome.FAILED, Reason.ERROR, error)
                            .abridged()
                    : PoolReport.of(
                            pool,
                            PoolReport.Outcome.LOCKED,
                            Reason.LOCKED,
                            "the lock expired, and a later pass has taken over");
        }
        LockedPlan plan = step.plan();
        boolean holdsLock = plan.holds(step.now());
        List<Action.Alert> alerts = plan.actions(Action.Alert.class);
        List<Decision> failures = Stream.concat(
                        Stream.ofNullable(error).map(text -> new Decision(Reason.ERROR, text)),
                        holdsLock ? send(step, alerts).stream() : Stream.empty())
                .toList();
        List<Decision> done = Stream.of(failures, plan.report(), Lists.map(alerts, Action.Alert::why))
                .flatMap(List::stream)
                .toList();
        List<Decision> decisions =
                Stream.concat(done.stream(), plan.notes().stream()).toList();
        if (holdsLock) {
            step.saveUntil(step.now());
            wakeIfMissed(step);
            services.table()
                    .logDecisions(
                            pool,
                            Lists.map(decisions, decision -> DecisionLog.Entry.of(step.now(), execution, decision)));
        }
        if (!done.isEmpty()) {
            record(services, pool, ExecutionRecord.of(plan.planned(), execution, done));
        }
        PoolReport.Outcome outcome = !failures.isEmpty()
                ? PoolReport.Outcome.FAILED
                : plan.changed() ? PoolReport.Outcome.CHANGED : PoolReport.Outcome.UNCHANGED;
        return new PoolReport(pool, outcome, plan.target(), null, null, null, decisions).abridged();
    }

    /**
     * Wakes the trigger if a job was queued while the pool was locked. If this fails, the next scheduled pass finds the
     * job.
     */
    private static void wakeIfMissed(StepContext step) {
        try {
            if (step.pool.connector().isPresent()
                    && step.services
                            .connectors()
                            .wakeups
                            .requestIfMissed(step.pool.name(), step.plan().wakeups(), step.now())) {
                step.services.wakeTrigger();
            }
        } catch (SdkException e) {
            step.services.telemetry().error(step.pool.name(), e);
        }
    }

    /** The execution's work is done, so a failure to record it is only logged. */
    private static void record(Services services, String pool, ExecutionRecord execution) {
        try {
            services.history().saveExecution(pool, execution);
        } catch (RuntimeException e) {
            services.telemetry().error(pool, e);
        }
    }

    /** Returns SNS's error, if any. Unsent alerts are kept for a later pass, so one may be duplicated but not lost. */
    private static Optional<Decision> send(StepContext step, List<Action.Alert> alerts) {
        Map<Boolean, List<Action.Alert>> byResolved =
                alerts.stream().collect(partitioningBy(alert -> alert.kind() == Action.Alert.Kind.RESOLVED));
        update(step, sent -> sent.raised(byResolved.getOrDefault(false, List.of()), step.now()));
        if (step.backingOff(BackoffKey.ALERTS)) {
            return Optional.empty();
        }
        try {
            step.state().monitoring().alerts().unsent().stream()
                    .collect(groupingBy(Decision::reason, LinkedHashMap::new, mapping(Decision::text, toList())))
                    .forEach((reason, texts) -> {
                        publish(step, reason, false, texts);
                        update(step, sent -> sent.sent(reason));
                    });
            // A problem stays open until SNS has taken its resolved notice, so a later pass plans that again.
            for (Action.Alert notice : byResolved.getOrDefault(true, List.of())) {
                Reason reason = notice.why().reason();
                publish(step, reason, true, List.of(notice.why().text()));
                update(step, sent -> sent.resolved(reason, step.now()));
            }
            return Optional.empty();
        } catch (SdkException e) {
            Backoff backoff = Backoff.of(
                    Backoff.Kind.ALERTS_REFUSED,
                    "SNS refused the pool's alerts (" + AwsErrorKind.describe(e) + ")",
                    step.now());
            step.backOff(BackoffKey.ALERTS, backoff);
            return Optional.of(backoff.why());
        }
    }

    private static void publish(StepContext step, Reason reason, boolean resolved, List<String> texts) {
        Optional<AlertedProblem> problem = Optional.ofNullable(
                        step.state().monitoring().alerts().problem(reason))
                .filter(AlertedProblem::open);
        List<String> pools = problem.map(AlertedProblem::pools)
                .filter(shared -> !shared.isEmpty())
                .orElse(List.of(step.pool.name()));
        step.services
                .alerts()
                .send(new AlertMessage(
                        step.services.stack(),
                        pools,
                        reason,
                        resolved,
                        problem.map(AlertedProblem::since).orElse(null),
                        texts));
    }

    private static void update(StepContext step, UnaryOperator<SentAlerts> change) {
        step.update(state -> state.with(
                state.monitoring().with(change.apply(state.monitoring().alerts()))));
    }
}

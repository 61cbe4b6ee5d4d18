package macfleet.workflow.steps;

import macfleet.aws.AwsErrorKind;
import macfleet.aws.MachineCommands;
import macfleet.state.Action;
import macfleet.state.Decision;
import macfleet.state.Drain;
import macfleet.state.HealthProbe;
import macfleet.state.SentCommand;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** Sends drains, their checks, and probes. Sending one twice is harmless, so their ids are saved only at the end. */
public final class DrainStep {
    private DrainStep() {}

    public static void run(StepContext step) {
        MachineCommands commands = step.services.commands(step.pool);
        try {
            for (Action.SendDrain action : step.plan().actions(Action.SendDrain.class)) {
                Drain drain = step.state().machines().drains().get(action.machineId());
                if (drain != null && toSend(drain.command(), step)) {
                    step.update(
                            action.machineId(),
                            drain.sent(
                                    report(step, action, commands.drain(step.pool, action.machineId(), step.now()))));
                }
            }
            for (Action.CheckDrain action : step.plan().actions(Action.CheckDrain.class)) {
                Drain drain = step.state().machines().drains().get(action.machineId());
                if (drain != null && toSend(drain.check(), step)) {
                    step.update(
                            action.machineId(),
                            drain.checked(report(
                                    step,
                                    action,
                                    step.services.runCommand().checkDrain(action.machineId(), step.now()))));
                }
            }
            for (Action.Probe action : step.plan().actions(Action.Probe.class)) {
                HealthProbe last = step.state().machines().probes().get(action.machineId());
                if (toSend(last == null ? null : last.command(), step)) {
                    HealthProbe probe = HealthProbe.sent(
                            report(step, action, commands.prepare(step.pool, action.machineId(), step.now())), last);
                    step.update(state -> state.with(state.machines().with(action.machineId(), probe)));
                }
            }
            for (Action.AllowOrRefuseRunners action : step.plan().actions(Action.AllowOrRefuseRunners.class)) {
                if (step.hasTime()) {
                    allowOrRefuseRunners(step, action);
                    step.did(action.why());
                }
            }
        } catch (SdkException e) {
            throw step.retry(AwsErrorKind.describe(e));
        }
        step.save();
    }

    private static void allowOrRefuseRunners(StepContext step, Action.AllowOrRefuseRunners action) {
        String id = action.machineId();
        boolean draining = step.state().machines().drains().containsKey(id)
                || step.services.table().hasInterruption(id);
        step.services.connectors().setDraining(id, draining, action.powerOff());
        // A Spot warning that came since that read has refused the machine runners, which the write may have undone.
        if (!draining && step.services.table().hasInterruption(id)) {
            step.services.connectors().setDraining(id, true, false);
        }
    }

    /** A step that is run again does not repeat what it has sent. */
    private static boolean toSend(@Nullable SentCommand last, StepContext step) {
        return (last == null || last.sentAt().isBefore(step.plan().planned())) && step.hasTime();
    }

    private static SentCommand report(StepContext step, Action action, SentCommand command) {
        Decision why = action.why();
        step.did(
                command.error() == null
                        ? why
                        : why.withText(why.text() + "; Run Command refused (" + command.error() + ")"));
        return command;
    }
}

package macfleet.workflow.steps;

import java.util.List;
import java.util.Optional;
import macfleet.aws.AwsError;
import macfleet.aws.AwsErrorKind;
import macfleet.aws.Ec2Inventory;
import macfleet.aws.PurchaseResult;
import macfleet.aws.TemplateCopies;
import macfleet.config.FleetSettings;
import macfleet.config.PurchaseOption;
import macfleet.plan.fleet.FleetRequestChooser;
import macfleet.state.Action;
import macfleet.state.Backoff;
import macfleet.state.BackoffKey;
import macfleet.state.Purchase;
import macfleet.state.PurchaseRequest;
import macfleet.state.TemplateVersion;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** Grows a fleet pool: one instant fleet for each purchase option, in order, each for what the last left short. */
public final class LaunchFleetStep {
    private final StepContext step;
    private final PurchaseExecutor executor;
    private final FleetSettings fleet;

    private LaunchFleetStep(StepContext step, FleetSettings fleet) {
        this.step = step;
        this.executor = new PurchaseExecutor(step);
        this.fleet = fleet;
    }

    /** Returns the new machines whose runners are to be preregistered, in one batch for each invocation of the runner function. */
    public static List<List<String>> run(StepContext step) {
        step.pool.fleet().ifPresent(fleet -> new LaunchFleetStep(step, fleet).launch());
        return Preregistration.batches(step);
    }

    private void launch() {
        executor.repeatUnanswered(PurchaseRequest.CreateFleet.class);
        for (Action.LaunchFleet launch : step.plan().actions(Action.LaunchFleet.class)) {
            for (PurchaseOption option :
                    launch.reservationsOnly() ? List.of(PurchaseOption.RESERVATIONS) : fleet.purchase()) {
                if (!buy(launch, option)) {
                    return;
                }
            }
        }
    }

    /** Returns whether the next option may be tried. */
    private boolean buy(Action.LaunchFleet launch, PurchaseOption option) {
        int bought = executor.made().stream()
                .mapToInt(purchase -> purchase.status() == Purchase.Status.DONE
                        ? purchase.units()
                        : purchase.request().most())
                .sum();
        if (bought >= launch.units() || !step.hasTime()) {
            return false;
        }
        FleetRequestChooser.Choice choice = launch.reservationsOnly()
                ? chooser().chooseOwnReservations(launch.units() - bought)
                : chooser()
                        .choose(
                                option,
                                launch.units() - bought,
                                launch.room() - bought,
                                chooser().needsReservations(option)
                                        ? new Ec2Inventory(step.services.ec2()).reservations()
                                        : List.of());
        if (!(choice instanceof FleetRequestChooser.Send send)) {
            Optional.ofNullable(((FleetRequestChooser.Skip) choice).backoff())
                    .ifPresent(backoff -> backOff(option, backoff));
            return true;
        }
        TemplateVersion template = withSecurityGroups(send.request().template());
        if (template == null) {
            return false;
        }
        List<String> fullBefore = executor.addresses().full();
        PurchaseResult result = executor.buy(send.request().from(template), launch.why());
        if (result.units() >= send.request().units()) {
            return false;
        }
        // If a subnet has just run out of addresses, try the zone's next subnet before a more expensive purchase
        // option.
        return fullBefore.containsAll(executor.addresses().full()) ? fellShort(option, result) : buy(launch, option);
    }

    /** The version to launch from, or null if EC2 refuses to make it. */
    private @Nullable TemplateVersion withSecurityGroups(TemplateVersion template) {
        if (template.securityGroups().isEmpty()) {
            return template;
        }
        try {
            return new TemplateCopies(step.services.ec2(), step.services.stack())
                    .findOrStart(template)
                    .orElseThrow(() ->
                            step.retry("the launch template's copy with the pool's security groups is not listed yet"));
        } catch (SdkException e) {
            if (AwsErrorKind.of(e) == AwsErrorKind.UNCLEAR) {
                throw step.retry(AwsErrorKind.describe(e));
            }
            step.backOff(
                    BackoffKey.LAUNCHES,
                    Backoff.Kind.REFUSED,
                    "EC2 refused to copy the launch template with the pool's security groups ("
                            + AwsErrorKind.describe(e) + ")");
            step.save();
            return null;
        }
    }

    private boolean fellShort(PurchaseOption option, PurchaseResult result) {
        Optional<AwsError> throttle = result.error(AwsErrorKind.UNCLEAR);
        if (throttle.isPresent()) {
            // Throttling says nothing about capacity, so it is no reason to try a more expensive option.
            throw new RetryStep(throttle.get().text());
        }
        Optional<AwsError> bad = result.error(AwsErrorKind.BAD_REQUEST);
        if (bad.isPresent() && option == PurchaseOption.RESERVATIONS) {
            step.backOff(
                    BackoffKey.LAUNCHES,
                    Backoff.Kind.REFUSED,
                    "EC2 refused the launch into reservations, so nothing dearer was bought ("
                            + bad.get().text() + ")");
            step.save();
            return false;
        }
        String machines = option.label() + " machines (";
        backOff(
                option,
                bad.map(error -> Backoff.of(
                                Backoff.Kind.REFUSED,
                                "EC2 refused a launch of " + machines + error.text() + ")",
                                step.now()))
                        .or(() -> result.error(AwsErrorKind.QUOTA)
                                .map(error -> Backoff.of(
                                        Backoff.Kind.QUOTA,
                                        "The quota allows no more " + machines + error.text() + ")",
                                        step.now())))
                        .orElseGet(() ->
                                Backoff.of(Backoff.Kind.FLEET_SHORTAGE, option.label() + " ran short", step.now())));
        return true;
    }

    private void backOff(PurchaseOption option, Backoff backoff) {
        step.backOff(BackoffKey.option(option), backoff);
        if (option == PurchaseOption.ON_DEMAND && chooser().oneRequestCoversReservationsAndOnDemand()) {
            step.backOff(
                    BackoffKey.option(PurchaseOption.RESERVATIONS),
                    Backoff.Kind.FLEET_SHORTAGE,
                    "reservations ran short");
        }
        step.save();
    }

    private FleetRequestChooser chooser() {
        return new FleetRequestChooser(step.pool, fleet, step.state(), step.now());
    }
}

package macfleet.workflow.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import macfleet.Formats;
import macfleet.Lists;
import macfleet.aws.AwsError;
import macfleet.aws.AwsErrorKind;
import macfleet.aws.Ec2Provisioner;
import macfleet.aws.InstanceRoles;
import macfleet.aws.PurchaseResult;
import macfleet.connector.runners.Enrolment;
import macfleet.state.Action;
import macfleet.state.Backoff;
import macfleet.state.BackoffKey;
import macfleet.state.Decision;
import macfleet.state.LaunchSpec;
import macfleet.state.Placement;
import macfleet.state.Purchase;
import macfleet.state.PurchaseRequest;
import macfleet.state.Purchases;
import macfleet.state.Reason;
import macfleet.state.SubnetAddresses;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** Where money is spent. A purchase is stored with its client token, then sent, and then its response is stored. */
final class PurchaseExecutor {
    private final StepContext step;
    private final Ec2Provisioner ec2;

    PurchaseExecutor(StepContext step) {
        this.step = step;
        this.ec2 = new Ec2Provisioner(step.services.ec2(), step.services.stack(), step.pool);
    }

    LaunchSpec launchSpec() {
        return requireNonNull(step.state().launchSpec());
    }

    SubnetAddresses addresses() {
        return SubnetAddresses.of(step.state(), step.now());
    }

    /** The purchases that this plan has made and that have not failed, in order. A step that is run again counts them as done. */
    List<Purchase> made() {
        return step.state().purchases().all().stream()
                .filter(purchase -> ofThisPlan(purchase) && !toRepeat(purchase))
                .sorted(comparing(Purchase::firstSent))
                .toList();
    }

    /** Sends again, unchanged, the unanswered purchases of one kind that are this plan's or that it asks to repeat. */
    void repeatUnanswered(Class<? extends PurchaseRequest> kind) {
        for (Purchase purchase : step.state().purchases().all()) {
            if ((ofThisPlan(purchase) || toRepeat(purchase))
                    && purchase.repeatable(step.now())
                    && kind.isInstance(purchase.request())
                    && step.hasTime()) {
                Purchase again = purchase.resent(step.plan().plan(), step.now());
                record(purchases -> purchases.with(again));
                send(again, true, new Decision(Reason.REPEATED, "an earlier try had no answer"));
            }
        }
    }

    PurchaseResult buy(PurchaseRequest request, Decision why) {
        String plan = step.plan().plan();
        String name = String.join(
                "/",
                step.services.stack(),
                step.pool.name(),
                plan,
                Long.toString(step.state().purchases().count() + 1));
        Purchase purchase =
                Purchase.of(UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString(), plan, request, step.now());
        record(purchases -> purchases.started(purchase));
        return send(purchase, false, why);
    }

    /**
     * Whether EC2's dry run allows the launch. The dry run names no host, so an error about finding a host is ignored.
     */
    boolean mayLaunch(PurchaseRequest.RunMac request) {
        AwsError error = ec2.dryRun(request).orElse(null);
        if (error != null && error.kind() == AwsErrorKind.UNCLEAR) {
            throw step.retry(error.text());
        } else if (error != null && error.kind() == AwsErrorKind.NO_ADDRESS) {
            subnetIsFull(request.placement().subnet(), error);
        } else if (error != null && error.kind() == AwsErrorKind.BAD_REQUEST) {
            step.backOff(
                    BackoffKey.LAUNCHES,
                    Backoff.Kind.REFUSED,
                    "No host was bought, because EC2 would refuse the launch (" + error.text() + ")");
        } else {
            return true;
        }
        step.save();
        return false;
    }

    private PurchaseResult send(Purchase purchase, boolean repeat, Decision why) {
        step.save();
        PurchaseResult result = ec2.send(purchase);
        if (!result.made().isEmpty()) {
            record(purchases -> purchases.with(purchase.done(result.made(), result.hostId())));
            step.did(why.withText(describe(purchase.request(), result) + "; " + why.text()));
        } else if (!result.answered() && result.has(AwsErrorKind.UNCLEAR)) {
            throw new RetryStep(result.errors().get(0).text());
        } else if (repeat && !result.answered() && !result.has(AwsErrorKind.SHORTAGE)) {
            // The retry failed, but the first attempt may have succeeded. So the purchase counts as capacity until a
            // listing would have shown it.
            record(purchases -> purchases.with(purchase.unknowable()));
        } else {
            boolean mayHaveMadeHost =
                    purchase.group() != null && !result.has(AwsErrorKind.SHORTAGE) && !result.has(AwsErrorKind.QUOTA);
            record(purchases -> purchases.ended(purchase, mayHaveMadeHost));
        }
        backOffFromErrors(purchase, result);
        step.save();
        if (step.pool.connector().isPresent() && !(purchase.request() instanceof PurchaseRequest.AllocateHost)) {
            enrol(result.made().keySet());
        }
        return result;
    }

    /** Lets new machines fetch their agent when they boot. The next scheduled pass enrols any that this does not get to. */
    private void enrol(Set<String> machineIds) {
        Enrolment enrolment = new Enrolment(step.services.connectors(), new InstanceRoles(step.services.iam()));
        LaunchSpec spec = step.state().launchSpec();
        try {
            for (String id : machineIds) {
                if (spec != null && step.hasTime()) {
                    enrolment.launched(step.pool.name(), id, spec.instanceProfile(), step.now());
                }
            }
        } catch (SdkException e) {
            step.services
                    .telemetry()
                    .info(
                            step.pool.name(),
                            new Decision(
                                    Reason.ON_ITS_WAY,
                                    "the next pass enrols the new machines: " + AwsErrorKind.describe(e)));
        }
    }

    private void backOffFromErrors(Purchase purchase, PurchaseResult result) {
        if (result.made().isEmpty() && purchase.request() instanceof PurchaseRequest.AllocateHost host) {
            backOff(result.errors().get(0), host.placement(), null);
        } else if (result.made().isEmpty() && purchase.request() instanceof PurchaseRequest.RunMac mac) {
            backOff(result.errors().get(0), mac.placement(), mac.hostId());
            // A quota that blocks this launch, such as EBS's, would block it on a new host too, so buy none.
            result.error(AwsErrorKind.QUOTA)
                    .filter(quota -> mac.group() == null)
                    .ifPresent(quota -> backOff(quota, mac.placement(), null));
        }
        Set<String> full = new HashSet<>();
        for (AwsError error : result.errors()) {
            if (error.kind() == AwsErrorKind.NO_ADDRESS && error.subnet() != null && full.add(error.subnet())) {
                subnetIsFull(error.subnet(), error);
            }
        }
    }

    private void backOff(AwsError error, Placement placement, @Nullable String hostId) {
        String where = placement.type() + " in " + placement.zone() + " (" + error.text() + ")";
        if (error.kind() == AwsErrorKind.BAD_REQUEST) {
            step.backOff(BackoffKey.LAUNCHES, Backoff.Kind.REFUSED, "EC2 refused " + where);
        } else if (error.kind() == AwsErrorKind.NO_ADDRESS) {
            subnetIsFull(placement.subnet(), error);
        } else if (hostId != null) {
            step.backOff(
                    BackoffKey.launch(hostId),
                    Backoff.Kind.HOST_NOT_READY,
                    hostId + " cannot take a Mac yet (" + error.text() + ")");
        } else if (error.kind() == AwsErrorKind.QUOTA) {
            step.backOff(BackoffKey.quota(placement.type()), Backoff.Kind.QUOTA, "The quota allows no more " + where);
        } else {
            step.backOff(BackoffKey.shortage(placement), Backoff.Kind.SHORTAGE, "no host of " + where);
        }
    }

    private void subnetIsFull(String subnet, AwsError error) {
        step.backOff(
                BackoffKey.subnet(subnet),
                Backoff.Kind.SHORTAGE,
                subnet + " has no free address (" + error.text() + ")");
    }

    private void record(UnaryOperator<Purchases> change) {
        step.update(state -> state.with(change.apply(state.purchases())));
    }

    private boolean ofThisPlan(Purchase purchase) {
        return purchase.plan().equals(step.plan().plan());
    }

    private boolean toRepeat(Purchase purchase) {
        return Lists.anyMatch(
                step.plan().actions(Action.Repeat.class),
                repeat -> repeat.token().equals(purchase.token()));
    }

    private static String describe(PurchaseRequest request, PurchaseResult result) {
        String first = result.made().keySet().iterator().next();
        if (request instanceof PurchaseRequest.AllocateHost host) {
            return "allocated " + first + " (" + host.placement().type() + ", "
                    + host.placement().zone() + ")";
        }
        if (request instanceof PurchaseRequest.CreateFleet fleet) {
            return "launched " + Formats.count(result.made().size(), "machine") + " ("
                    + fleet.option().label() + ")";
        }
        PurchaseRequest.RunMac mac = (PurchaseRequest.RunMac) request;
        return "launched " + first + (mac.group() == null ? " on " + mac.hostId() : " through the group");
    }
}

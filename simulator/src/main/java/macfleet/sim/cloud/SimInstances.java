package macfleet.sim.cloud;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import macfleet.Lists;
import software.amazon.awssdk.services.ec2.model.InstanceStateName;
import software.amazon.awssdk.services.ec2.model.StateReason;

/** The account's instances, from launch to termination. */
public final class SimInstances {
    private static final Duration PENDING_FOR = ofSeconds(30);
    private static final Duration LISTED_AFTER_END = ofHours(1);
    private static final Duration SPOT_WARNING = ofMinutes(2);

    private final SimAccount cloud;
    private final NavigableMap<String, SimInstance> listed = new TreeMap<>();

    SimInstances(SimAccount cloud) {
        this.cloud = cloud;
    }

    /** By id, lately terminated ones included. */
    public NavigableMap<String, SimInstance> listed() {
        return Collections.unmodifiableNavigableMap(listed);
    }

    public List<SimInstance> alive() {
        return Lists.filter(listed.values(), SimInstance::alive);
    }

    public SimInstance launch(InstanceLaunch launch) {
        SimInstance instance = new SimInstance(cloud, launch);
        instance.changed();
        listed.put(instance.id, instance);
        if (instance.host != null) {
            instance.host.instance = instance;
            instance.host.changed();
        }
        if (instance.reservation != null) {
            instance.reservation.used++;
        }
        Duration boot = bootTime(instance);
        cloud.clock.after(Collections.min(List.of(PENDING_FOR, boot)), () -> {
            if (!launch.volumes().keysUsable()) {
                shutDown(instance, "Client.InternalError", "Client error on launch");
            } else if (instance.alive()) {
                instance.setState(InstanceStateName.RUNNING);
            }
        });
        startBoot(instance, launch.image().defect());
        cloud.notifyListeners(listener -> listener.launched(instance));
        return instance;
    }

    public void terminate(SimInstance instance) {
        shutDown(instance, "Client.UserInitiatedShutdown", "User initiated shutdown");
    }

    /** The instance's own operating system powers it off. */
    public void powerOff(SimInstance instance) {
        if (instance.terminatesOnShutdown) {
            shutDown(instance, "Client.InstanceInitiatedShutdown", "Instance initiated shutdown");
        } else if (instance.running()) {
            cloud.notifyListeners(listener -> listener.rebooting(instance));
            instance.powerOff();
            instance.setState(InstanceStateName.STOPPED);
        }
    }

    private void shutDown(SimInstance instance, String code, String message) {
        if (!instance.alive()) {
            return;
        }
        instance.stateReason =
                StateReason.builder().code(code).message(code + ": " + message).build();
        cloud.notifyListeners(listener -> listener.terminating(instance));
        instance.reachable = false;
        instance.setState(InstanceStateName.SHUTTING_DOWN);
        cloud.clock.after(cloud.behaviour.shutdown, () -> {
            if (instance.reservation != null) {
                instance.reservation.used--;
                fill(instance.reservation);
            }
            instance.setState(InstanceStateName.TERMINATED);
            if (instance.host != null) {
                cloud.hosts.vacate(instance.host);
            }
            cloud.clock.after(LISTED_AFTER_END, () -> listed.remove(instance.id));
        });
    }

    /** A reboot takes as long as a boot, and starts no scrub. */
    public void reboot(SimInstance instance) {
        cloud.notifyListeners(listener -> listener.rebooting(instance));
        instance.powerOff();
        startBoot(instance, SimImage.Defect.NONE);
    }

    /** Warns of a Spot interruption, and carries it out two minutes later. */
    public void interrupt(SimInstance instance) {
        JsonNode event = EventEnvelope.of(
                cloud,
                "aws.ec2",
                "EC2 Spot Instance Interruption Warning",
                Map.of("instance-id", instance.id, "instance-action", "terminate"));
        cloud.notifyListeners(listener -> listener.event(event));
        cloud.clock.after(SPOT_WARNING, () -> takeBack(instance));
    }

    /** Carries out a Spot interruption now. EC2's warning is best effort, so there may have been none. */
    public void takeBack(SimInstance instance) {
        shutDown(instance, "Server.SpotInstanceTermination", "Spot instance termination");
    }

    /** Ends a reservation. Its machines go on, On-Demand. */
    public void end(SimReservation reservation) {
        cloud.reservations.remove(reservation);
        for (SimInstance instance : alive()) {
            if (instance.reservation == reservation) {
                instance.reservation = null;
                instance.changed();
            }
        }
        cloud.reservations.forEach(this::fill);
    }

    /** EC2 moves running On-Demand instances into an open reservation that has room for them. */
    private void fill(SimReservation reservation) {
        if (!reservation.open || !cloud.reservations.contains(reservation)) {
            return;
        }
        for (SimInstance instance : listed.values()) {
            if (instance.matchesOpenReservations
                    && instance.billable()
                    && reservation.hasRoomFor(instance.type, instance.zone)) {
                instance.reservation = reservation;
                reservation.used++;
                instance.changed();
            }
        }
    }

    private Duration bootTime(SimInstance instance) {
        return instance.host != null ? cloud.behaviour.macBoot : cloud.behaviour.fleetBoot;
    }

    private void startBoot(SimInstance instance, SimImage.Defect defect) {
        Duration boot = bootTime(instance);
        instance.bootEnds = cloud.now().plus(boot);
        if (cloud.runCommand.agents.containsKey(instance.pool()) && boot.compareTo(PENDING_FOR) > 0) {
            boot = Collections.max(List.of(PENDING_FOR, boot.minus(cloud.behaviour.runnerSetUp)));
        }
        cloud.clock.after(boot, () -> boot(instance, defect));
    }

    private void boot(SimInstance instance, SimImage.Defect defect) {
        if (defect == SimImage.Defect.NEVER_BOOTS) {
            instance.impaired = true;
        } else if (instance.running() && !instance.impaired) {
            instance.reachable = defect != SimImage.Defect.UNREACHABLE;
            if (defect == SimImage.Defect.NO_DRAIN_COMMAND) {
                instance.drain = SimInstance.DrainResult.MISSING;
            }
            instance.agentBroken |= defect == SimImage.Defect.DEAD_AGENT;
            if (cloud.runCommand.agents.containsKey(instance.pool())) {
                cloud.notifyListeners(listener -> listener.cameOnline(instance));
            } else {
                instance.startAgent();
            }
        }
    }
}

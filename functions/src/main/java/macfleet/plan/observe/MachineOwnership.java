package macfleet.plan.observe;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import macfleet.Lists;
import macfleet.model.Host;
import macfleet.model.Machine;
import macfleet.state.PoolState;
import macfleet.state.Purchase;
import macfleet.state.PurchaseRequest;
import macfleet.state.TemplateVersion;
import macfleet.state.runner.AgentAccess;

/**
 * Tells the machines that a pool with a connector launched or adopted from instances that only carry its tags, which
 * anyone with {@code ec2:CreateTags} can copy.
 */
public final class MachineOwnership {
    private MachineOwnership() {}

    /**
     * The tagged machines that are the pool's own. A record in either the pool's {@code state} or its {@code access}
     * items is enough, so losing one of the two disowns no machine.
     */
    public static List<Machine> own(
            List<Machine> tagged, List<Host> hosts, PoolState state, Map<String, AgentAccess> access) {
        Set<String> handedOver =
                new HashSet<>(Lists.map(Lists.filter(hosts, host -> host.purchase() == null), Host::id));
        return Lists.filter(
                tagged,
                machine -> access.containsKey(machine.id())
                        || state.machines().byId().containsKey(machine.id())
                        || handedOver.contains(machine.hostId())
                        || Lists.anyMatch(state.purchases().all(), purchase -> made(purchase, machine)));
    }

    /**
     * Whether the purchase launched the machine. If EC2's response was lost, the machine must have the purchase's
     * client token and come from its launch template.
     */
    private static boolean made(Purchase purchase, Machine machine) {
        if (purchase.status() == Purchase.Status.DONE) {
            return purchase.made().containsKey(machine.id());
        }
        TemplateVersion template = purchase.request() instanceof PurchaseRequest.RunMac mac
                ? mac.template()
                : purchase.request() instanceof PurchaseRequest.CreateFleet fleet ? fleet.template() : null;
        return template != null
                && purchase.token().equals(machine.purchase())
                && template.id().equals(machine.launchedFrom());
    }
}

package macfleet.aws;

import java.util.List;
import macfleet.BadInput;
import macfleet.Lists;
import macfleet.config.PoolSettings;
import macfleet.config.PurchaseOption;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateInstanceMarketOptions;
import software.amazon.awssdk.services.ec2.model.MarketType;
import software.amazon.awssdk.services.ec2.model.ResourceType;
import software.amazon.awssdk.services.ec2.model.ResponseLaunchTemplateData;

/**
 * Finds the launch template settings with which EC2 would refuse a pool's launches. A dry run promises to check only
 * permissions, so a Mac pool would otherwise learn of them after it had bought a host.
 */
final class TemplateConflicts {
    private TemplateConflicts() {}

    /** Throws BadInput at the first conflict. */
    static void check(PoolSettings pool, ResponseLaunchTemplateData data, String template) {
        checkSpotSettings(pool, data, template);
        String setting = pool.mac().isPresent() ? notForMacs(data) : null;
        if (setting != null) {
            throw new BadInput(template + " has " + setting
                    + ", with which EC2 launches no Mac on a Dedicated Host; take that out of the template");
        }
    }

    private static @Nullable String notForMacs(ResponseLaunchTemplateData data) {
        // Only Auto Scaling groups and fleets take these, and RunInstances does not.
        if (data.instanceRequirements() != null) {
            return "InstanceRequirements";
        }
        // A Mac is a bare metal instance.
        if (data.hibernationOptions() != null
                && Boolean.TRUE.equals(data.hibernationOptions().configured())) {
            return "HibernationOptions";
        }
        if (data.enclaveOptions() != null
                && Boolean.TRUE.equals(data.enclaveOptions().enabled())) {
            return "EnclaveOptions";
        }
        if (data.cpuOptions() != null && data.cpuOptions().coreCount() != null) {
            return "CpuOptions";
        }
        // A Dedicated Host is in no placement group, Capacity Reservation or Capacity Block.
        if (data.placement() != null
                && !StringUtils.isAllEmpty(
                        data.placement().groupName(), data.placement().groupId())) {
            return "a placement group";
        }
        if (data.capacityReservationSpecification() != null
                && data.capacityReservationSpecification().capacityReservationTarget() != null) {
            return "a CapacityReservationTarget";
        }
        return data.instanceMarketOptions() != null
                        && data.instanceMarketOptions().marketType() != null
                ? "InstanceMarketOptions"
                : null;
    }

    /** EC2 refuses an On-Demand launch from a template with Spot settings. A pool that prefers Spot would find that out only when Spot ran short. */
    private static void checkSpotSettings(PoolSettings pool, ResponseLaunchTemplateData data, String template) {
        if (pool.fleet()
                .filter(fleet -> fleet.purchase().equals(List.of(PurchaseOption.SPOT)))
                .isPresent()) {
            return;
        }
        String fix = ", but " + pool.name() + " launches machines that are not Spot; take that out of the template";
        if (Lists.anyMatch(
                data.tagSpecifications(), tags -> tags.resourceType() == ResourceType.SPOT_INSTANCES_REQUEST)) {
            throw new BadInput(template + " has tags for spot-instances-request" + fix);
        }
        LaunchTemplateInstanceMarketOptions option = data.instanceMarketOptions();
        if (option != null && (option.marketType() == MarketType.SPOT || option.spotOptions() != null)) {
            throw new BadInput(template + " asks for Spot in InstanceMarketOptions" + fix);
        }
    }
}

package macfleet.config;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import macfleet.Lists;
import macfleet.model.Timings;
import org.jspecify.annotations.Nullable;

/**
 * One pool of {@code pools.yaml}, with its defaults filled in. Sizes count weight units. Its JSON is a stored format.
 *
 * @param macSettings null in a fleet pool, as {@code fleetSettings} is in a Mac pool
 * @param subnets empty for the stack's
 * @param securityGroups empty for the launch template's
 * @param launchTemplate null for the stack's
 * @param image null for the launch template's
 * @param volume null to leave the root volume as the launch template has it
 * @param prices dollars an hour by type: the user's, over the built-in ones for the pool's Mac types
 * @param drain null for {@code drain: none}, and with a connector
 * @param healthCheck a command that exits 0 while the machine's CI agent can take work; a connector's is in {@code agentConfig}
 * @param observe whether the pool only records and learns, and changes nothing in EC2 or the CI system
 * @param assumedPrices the types whose price is that of {@link MacTypes#PRICED_REGION}, though the pool is elsewhere
 */
public record PoolSettings(
        String name,
        PoolKind kind,
        @JsonUnwrapped @Nullable MacSettings macSettings,
        @JsonUnwrapped @Nullable FleetSettings fleetSettings,
        List<MachineType> instanceTypes,
        List<String> subnets,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> securityGroups,
        @Nullable TemplateRef launchTemplate,
        @Nullable String image,
        @Nullable VolumeSettings volume,

        int min,
        int max,
        @Nullable Double monthlyBudget,
        Map<String, Double> prices,
        Map<String, String> tags,
        double waitCostPerHour,
        @Nullable DrainCommand drain,
        @Nullable String healthCheck,
        DemandSettings demand,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean observe,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> assumedPrices,
        RenewalSettings renewal,
        @Nullable AgentConfigRef agentConfig) {
    /** The largest {@code max}, and so the limit of every other size. One invocation must list and plan a whole pool. */
    public static final int MAX_SIZE = 2_000;

    /** An entry of {@code instanceTypes}. */
    public record MachineType(String type, int weight) {}

    /** A launch template by {@code lt-} id or name, at a version number, {@code $Default} or {@code $Latest}. */
    public record TemplateRef(String idOrName, String version) {}

    /** The command that makes a machine safe to terminate. */
    public record DrainCommand(String command, Duration timeout) {}

    /**
     * Jackson builds both the Mac and the fleet settings from a stored pool, and passes null for a missing field. This
     * keeps only those of the pool's kind.
     */
    public PoolSettings {
        macSettings = kind == PoolKind.MAC ? macSettings : null;
        fleetSettings = kind == PoolKind.FLEET ? fleetSettings : null;
        drain = demand.connector() == null ? drain : null;
        securityGroups = requireNonNullElse(securityGroups, List.of());
        assumedPrices = requireNonNullElse(assumedPrices, List.of());
        renewal = requireNonNullElse(renewal, RenewalSettings.DEFAULT);
    }

    /**
     * Settings for a pool that exists only in tags, or whose stored settings are a newer version's. Its running machines are left
     * alone.
     */
    public static PoolSettings unknown(String name) {
        return new PoolSettings(
                name,
                PoolKind.MAC,
                new MacSettings(null, List.of(), null),
                null,
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                null,
                0,
                0,
                null,
                Map.of(),
                Map.of(),
                0,
                null,
                null,
                new DemandSettings(null, List.of(), List.of()),
                false,
                List.of(),
                RenewalSettings.DEFAULT,
                null);
    }

    /** False for {@link #unknown} settings, whose missing drain does not mean {@code drain: none}. */
    public boolean known() {
        return !instanceTypes.isEmpty();
    }

    public Optional<SavingsPlan> savingsPlan() {
        return mac().map(MacSettings::savingsPlan);
    }

    /** The price of the first instance type, in which a Savings Plan's hosts are counted. */
    public double firstTypePrice() {
        return price(instanceTypes.get(0).type());
    }

    public Timings timings() {
        Timings usual = kind == PoolKind.MAC ? Timings.MAC : Timings.FLEET;
        return demand.vms().map(vms -> usual.pulling(vms.images().size())).orElse(usual);
    }

    public boolean fleetWithConnector() {
        return kind != PoolKind.MAC && demand.connector() != null;
    }

    /** Whether each of its machines runs one job. */
    public boolean oneJob() {
        return demand.connector() != null && demand.connector().jobs().oneJob();
    }

    public Optional<ConnectorSettings> connector() {
        return Optional.ofNullable(demand.connector());
    }

    public Optional<CacheSettings> cache() {
        return connector().map(connector -> connector.jobs().cache());
    }

    /** False for {@code drain: none}: nothing can tell when one of the pool's machines is safe to end. */
    public boolean drainable() {
        return drain != null || demand.connector() != null;
    }

    /**
     * In format 1 a missing drain means {@code drain: none}, which lets busy machines be terminated. So a connector's
     * pool stores a placeholder command, which is never run.
     */
    @JsonProperty("drain")
    @Nullable
    DrainCommand storedDrain() {
        return demand.connector() == null ? drain : new DrainCommand("exit 1", Duration.ofDays(2));
    }

    public Optional<MacSettings> mac() {
        return Optional.ofNullable(macSettings);
    }

    public Optional<FleetSettings> fleet() {
        return Optional.ofNullable(fleetSettings);
    }

    public List<String> typeNames() {
        return Lists.map(instanceTypes, MachineType::type);
    }

    /** The type's place in {@code instanceTypes}; a type that is not listed comes last. */
    public int rank(String type) {
        int rank = 0;
        while (rank < instanceTypes.size() && !instanceTypes.get(rank).type().equals(type)) {
            rank++;
        }
        return rank;
    }

    public int weight(String type) {
        int rank = rank(type);
        return rank < instanceTypes.size() ? instanceTypes.get(rank).weight() : 1;
    }

    /** Dollars an hour. A type that has left the list is priced like the most expensive one in it. */
    public double price(String type) {
        Double known = prices.get(type);
        return known != null
                ? known
                : prices.values().stream().max(naturalOrder()).orElse(0.0);
    }

    /** The Region whose prices stand in for some of the pool's own, if any does. */
    public @Nullable String pricesFrom() {
        return assumedPrices.isEmpty() ? null : MacTypes.PRICED_REGION;
    }

    public boolean buysSpot() {
        return fleetSettings != null && fleetSettings.purchase().contains(PurchaseOption.SPOT);
    }

    /** The types that have no price in the config. */
    public List<String> unpriced() {
        return Lists.filter(typeNames(), type -> !prices.containsKey(type));
    }

    /** The highest price of a weight unit among the pool's types, in dollars an hour. */
    public double dearestUnitPrice() {
        double dearest = 0;
        for (MachineType type : instanceTypes) {
            dearest = Math.max(dearest, price(type.type()) / type.weight());
        }
        return dearest;
    }
}

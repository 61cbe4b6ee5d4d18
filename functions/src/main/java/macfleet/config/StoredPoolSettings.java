package macfleet.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@link PoolSettings} as the state table holds them: one flat object, with the keys of both kinds of pool. */
record StoredPoolSettings(
        String name,
        PoolKind kind,
        List<PoolSettings.MachineType> instanceTypes,
        List<String> subnets,
        PoolSettings.@Nullable TemplateRef launchTemplate,
        @Nullable String image,
        @Nullable VolumeSettings volume,
        @Nullable String hostResourceGroup,
        List<String> licenseConfigurations,
        int min,
        int max,
        @Nullable Double monthlyBudget,
        Map<String, Double> prices,
        Map<String, String> tags,
        double waitCostPerHour,
        PoolSettings.@Nullable DrainCommand drain,
        @Nullable String healthCheck,
        DemandSettings demand,
        List<PurchaseOption> purchase,
        FleetSettings.Reservations reservations,
        Duration idleDelay,
        @Nullable SavingsPlan savingsPlan,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean observe,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> assumedPrices,

        @Nullable RenewalSettings renewal) {

    static StoredPoolSettings of(PoolSettings pool) {
        MacSettings mac = pool.mac().orElse(MacSettings.DEFAULT);
        FleetSettings fleet =
                pool.fleet().orElse(new FleetSettings(List.of(), FleetSettings.Reservations.ANY_OPEN, Duration.ZERO));
        return new StoredPoolSettings(
                pool.name(),
                pool.kind(),
                pool.instanceTypes(),
                pool.subnets(),
                pool.launchTemplate(),
                pool.image(),
                pool.volume(),
                mac.hostResourceGroup(),
                mac.licenseConfigurations(),
                pool.min(),
                pool.max(),
                pool.monthlyBudget(),
                pool.prices(),
                pool.tags(),
                pool.waitCostPerHour(),
                pool.drain(),
                pool.healthCheck(),
                pool.demand(),
                fleet.purchase(),
                fleet.reservations(),
                fleet.idleDelay(),
                mac.savingsPlan(),
                pool.observe(),
                pool.assumedPrices(),
                pool.renewal());
    }

    PoolSettings settings() {
        KindSettings ofKind = switch (kind) {
            case MAC -> new MacSettings(hostResourceGroup, licenseConfigurations, savingsPlan);
            case FLEET -> new FleetSettings(purchase, reservations, idleDelay);
        };
        return new PoolSettings(
                name,
                ofKind,
                instanceTypes,
                subnets,
                launchTemplate,
                image,
                volume,
                min,
                max,
                monthlyBudget,
                prices,
                tags,
                waitCostPerHour,
                drain,
                healthCheck,
                demand,
                observe,
                requireNonNullElse(assumedPrices, List.of()),
                requireNonNullElse(renewal, RenewalSettings.DEFAULT));
    }
}

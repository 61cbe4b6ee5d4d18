package macfleet.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The EC2 Mac instance types. */
public final class MacTypes {
    /** The Region that the built-in prices are for. */
    public static final String PRICED_REGION = "us-east-1";

    /** Dollars an hour for a Dedicated Host, On-Demand. */
    private static final Map<String, Double> PRICES = Map.of(
            "mac1.metal", 1.083,
            "mac2.metal", 0.65,
            "mac2-m2.metal", 0.878,
            "mac2-m2pro.metal", 1.56,
            "mac-m4.metal", 1.23,
            "mac-m4pro.metal", 1.97,
            "mac-m4max.metal", 6.25,
            "mac-m3ultra.metal", 12.50);

    private static final String WITHOUT_PRICE = "mac2-m1ultra.metal";

    /** The codes of EC2's quotas "Running Dedicated FAMILY Hosts". */
    private static final Map<String, String> HOST_QUOTA_CODES = Map.of(
            "mac1.metal", "L-A8448DC5",
            "mac2.metal", "L-5D8DADF5",
            "mac2-m1ultra.metal", "L-AE4D744C",
            "mac2-m2.metal", "L-B90B5B66",
            "mac2-m2pro.metal", "L-14F120D1",
            "mac-m4.metal", "L-2CBA8B92",
            "mac-m4pro.metal", "L-6919FC30",
            "mac-m4max.metal", "L-D82CB68A",
            "mac-m3ultra.metal", "L-7108A7B5");

    private static final Map<String, VmSettings.Size> SIZES = Map.of(
            "mac2.metal",
            new VmSettings.Size(8, 16),
            "mac2-m2.metal",
            new VmSettings.Size(8, 24),
            "mac2-m2pro.metal",
            new VmSettings.Size(12, 32),
            "mac2-m1ultra.metal",
            new VmSettings.Size(20, 128),
            "mac-m4.metal",
            new VmSettings.Size(10, 24),
            "mac-m4pro.metal",
            new VmSettings.Size(14, 48));

    private MacTypes() {}

    public static Optional<VmSettings.Size> size(String type) {
        return Optional.ofNullable(SIZES.get(type));
    }

    /** True also for a Mac type that is newer than {@link #known()}. */
    public static boolean isMac(String type) {
        return type.startsWith("mac");
    }

    /** A Mac type's architecture, as EC2 spells it for images. */
    public static String architecture(String type) {
        return type.startsWith("mac1.") ? "x86_64_mac" : "arm64_mac";
    }

    /** Dollars an hour in {@link #PRICED_REGION}. */
    public static Optional<Double> price(String type) {
        return Optional.ofNullable(PRICES.get(type));
    }

    /** What AWS calls a type's hosts in its prices and quotas, such as {@code mac2-m2}. */
    public static String family(String type) {
        return StringUtils.substringBefore(type, ".");
    }

    public static Optional<String> hostQuotaCode(String type) {
        return Optional.ofNullable(HOST_QUOTA_CODES.get(type));
    }

    public static List<String> known() {
        return Stream.concat(PRICES.keySet().stream(), Stream.of(WITHOUT_PRICE))
                .sorted()
                .toList();
    }
}

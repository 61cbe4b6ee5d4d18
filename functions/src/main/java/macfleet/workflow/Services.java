package macfleet.workflow;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import macfleet.aws.AlertTopic;
import macfleet.aws.CacheBucket;
import macfleet.aws.CloudWatchDemand;
import macfleet.aws.ExecutionStarter;
import macfleet.aws.FleetPriceReader;
import macfleet.aws.InstanceTypeCatalog;
import macfleet.aws.MachineCommands;
import macfleet.aws.PriceList;
import macfleet.aws.RunCommand;
import macfleet.ci.Secrets;
import macfleet.config.PoolSettings;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorTable;
import macfleet.connector.runners.ConnectorCommands;
import macfleet.history.HistoryTable;
import macfleet.store.StateTable;
import org.apache.commons.lang3.ThreadUtils;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.pricing.PricingClient;
import software.amazon.awssdk.services.ssm.SsmClient;

/** One stack's AWS clients, for a function or the CLI. Each is created on first use. */
public interface Services {

    String stack();

    String region();

    /** Whether this is {@code sam local invoke}, under which nothing is started or changed. */
    default boolean local() {
        return false;
    }

    Instant now();

    StateTable table();

    Ec2Client ec2();

    InstanceTypeCatalog instanceTypes();

    SsmClient ssm();

    CloudWatchClient cloudWatch();

    IamClient iam();

    KmsClient kms();

    PricingClient pricing();

    CloudFormationClient cloudFormation();

    ConnectorTable connectors();

    HistoryTable history();

    Secrets secrets();

    CiSystems ciSystems();

    CacheBucket cacheBucket();

    /** Invokes the trigger, which plans the pools that {@link macfleet.connector.Wakeups} names. */
    void wakeTrigger();

    default void sleep(Duration time) {
        ThreadUtils.sleepQuietly(time);
    }

    default CloudWatchDemand demand() {
        return new CloudWatchDemand(cloudWatch());
    }

    default PriceList priceList() {
        return new PriceList(pricing(), region());
    }

    default FleetPriceReader fleetPrices() {
        return new FleetPriceReader(priceList(), ec2());
    }

    default RunCommand runCommand() {
        return new RunCommand(ssm());
    }

    default MachineCommands commands(PoolSettings pool) {
        return pool.connector().isEmpty() ? runCommand() : new ConnectorCommands(connectors(), runCommand(), region());
    }

    ExecutionStarter workflow();

    AlertTopic alerts();

    Telemetry telemetry();

    /** For an error that the caller goes on after. It is logged, and raises the stack's alarm on {@code PoolErrors} if it lasts. */
    default void reportError(RuntimeException error) {
        telemetry().error("", error);
        telemetry().gauges(null, Map.of("PoolErrors", 1.0));
    }
}

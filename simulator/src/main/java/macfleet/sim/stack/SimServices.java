package macfleet.sim.stack;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.UnaryOperator;
import macfleet.aws.AlarmTopic;
import macfleet.aws.AlertTopic;
import macfleet.aws.CacheBucket;
import macfleet.aws.ExecutionStarter;
import macfleet.aws.InstanceTypeCatalog;
import macfleet.aws.ParameterSecrets;
import macfleet.ci.Secrets;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorTable;
import macfleet.history.HistoryTable;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.sdk.RemoteStore;
import macfleet.sim.sdk.SimCaller;
import macfleet.sim.sdk.SimCloudFormation;
import macfleet.sim.sdk.SimCloudWatch;
import macfleet.sim.sdk.SimEc2;
import macfleet.sim.sdk.SimIam;
import macfleet.sim.sdk.SimKms;
import macfleet.sim.sdk.SimPricing;
import macfleet.sim.sdk.SimSfn;
import macfleet.sim.sdk.SimSns;
import macfleet.sim.sdk.SimSsm;
import macfleet.store.StateStore;
import macfleet.store.StateTable;
import macfleet.workflow.Services;
import macfleet.workflow.Telemetry;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.pricing.PricingClient;
import software.amazon.awssdk.services.ssm.SsmClient;

/** The fake AWS clients of one function, or of an operator. */
final class SimServices implements Services {
    final SimCaller caller;

    private final SimulatedStack stack;
    private final UnaryOperator<String> environment;
    private final StateTable table;
    private final Ec2Client ec2;
    private final InstanceTypeCatalog instanceTypes;
    private final SsmClient ssm;
    private final ConnectorTable connectors;
    private final HistoryTable history;
    private final Secrets secrets;
    private final CiSystems ciSystems;

    SimServices(SimulatedStack stack, SimCaller caller, UnaryOperator<String> environment, ClientDecorator decorator) {
        this.stack = stack;
        this.caller = caller;
        this.environment = environment;
        this.table = new StateTable(
                decorator.store(partition(StateStore.MAIN_PARTITION, decorator), () -> stack.executions.current()),
                partition(StateTable.CONFIG_PARTITION, decorator));
        this.ec2 = decorator.ec2(new SimEc2(caller));
        this.instanceTypes = new InstanceTypeCatalog(ec2, stack.cloud::now);
        this.ssm = decorator.ssm(new SimSsm(caller));
        this.connectors = new ConnectorTable(name -> partition(name, decorator));
        this.history = new HistoryTable(partition(HistoryTable.PARTITION, decorator));
        this.secrets = new ParameterSecrets(ssm, stack.name, stack.cloud::now);
        this.ciSystems = new CiSystems(secrets, this::connectors, caller::send, stack.cloud::now);
    }

    @Override
    public String stack() {
        return stack.name;
    }

    @Override
    public String region() {
        return SimAccount.REGION;
    }

    @Override
    public boolean local() {
        return stack.samLocal;
    }

    @Override
    public Instant now() {
        return stack.cloud.now();
    }

    @Override
    public StateTable table() {
        return table;
    }

    @Override
    public Ec2Client ec2() {
        return ec2;
    }

    @Override
    public InstanceTypeCatalog instanceTypes() {
        return instanceTypes;
    }

    @Override
    public SsmClient ssm() {
        return ssm;
    }

    @Override
    public CloudWatchClient cloudWatch() {
        return new SimCloudWatch(caller);
    }

    @Override
    public IamClient iam() {
        return new SimIam(caller);
    }

    @Override
    public KmsClient kms() {
        return new SimKms(caller);
    }

    @Override
    public PricingClient pricing() {
        return new SimPricing(caller);
    }

    @Override
    public CloudFormationClient cloudFormation() {
        return new SimCloudFormation(caller, stack.deployments::describe);
    }

    @Override
    public ExecutionStarter workflow() {
        return new ExecutionStarter(new SimSfn(caller, stack.executions), environment.apply("STATE_MACHINE_ARN"));
    }

    @Override
    public AlertTopic alerts() {
        String chat = environment.apply("CHAT_TOPIC_ARN");
        return new AlertTopic(
                new SimSns(
                        caller,
                        stack.cloud.alertSubscriptions,
                        message -> stack.telemetry.published(
                                now(), message, message.topicArn().equals(chat))),
                environment.apply("ALERT_TOPIC_ARN"),
                chat,
                this::reportError);
    }

    @Override
    public Telemetry telemetry() {
        return stack.telemetry;
    }

    @Override
    public ConnectorTable connectors() {
        return connectors;
    }

    @Override
    public HistoryTable history() {
        return history;
    }

    @Override
    public Secrets secrets() {
        return secrets;
    }

    @Override
    public CiSystems ciSystems() {
        return ciSystems;
    }

    @Override
    public CacheBucket cacheBucket() {
        return new CacheBucket(
                URI.create(stack.cacheBucket.url),
                region(),
                () -> stack.cacheBucket.credentials(caller),
                caller::send,
                this::now);
    }

    @Override
    public void sleep(Duration time) {
        stack.cloud.clock.run(time);
    }

    @Override
    public void wakeTrigger() {
        new AlarmTopic(
                        new SimSns(
                                caller,
                                Map.of(),
                                message -> stack.eventBridge.publish(message.topicArn(), message.message())),
                        environment.apply("ALARM_TOPIC_ARN"))
                .publishJobsQueued();
    }

    private StateStore partition(String name, ClientDecorator decorator) {
        return decorator.partition(
                name,
                new RemoteStore(
                        caller,
                        ResolvedTemplate.tableArn(stack.name),
                        name,
                        stack.partition(name),
                        stack.sharesParsedItems));
    }
}

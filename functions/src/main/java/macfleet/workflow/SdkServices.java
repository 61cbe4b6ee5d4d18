package macfleet.workflow;

import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import macfleet.aws.AlarmTopic;
import macfleet.aws.AlertTopic;
import macfleet.aws.CacheBucket;
import macfleet.aws.DynamoStore;
import macfleet.aws.ExecutionStarter;
import macfleet.aws.InstanceTypeCatalog;
import macfleet.aws.ParameterSecrets;
import macfleet.aws.PriceList;
import macfleet.ci.JdkHttp;
import macfleet.ci.Secrets;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorTable;
import macfleet.history.HistoryTable;
import macfleet.store.StateStore;
import macfleet.store.StateTable;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.awscore.AwsServiceClientConfiguration;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.PartitionMetadata;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.pricing.PricingClient;
import software.amazon.awssdk.services.pricing.PricingClientBuilder;
import software.amazon.awssdk.services.sfn.SfnClient;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.ssm.SsmClient;

/** A stack's services over the real SDK. */
public abstract class SdkServices implements Services {
    private final Timeouts timeouts;
    private final Map<Class<?>, Object> made = new HashMap<>();

    /** The stack's resources, named as the functions' environment variables are. */
    protected enum StackResource {
        TABLE_NAME,
        CACHE_BUCKET,
        STATE_MACHINE_ARN,
        ALERT_TOPIC_ARN,
        CHAT_TOPIC_ARN,
        /** The topic that the trigger subscribes to. */
        ALARM_TOPIC_ARN
    }

    protected SdkServices(Timeouts timeouts) {
        this.timeouts = timeouts;
    }

    protected abstract String lookUp(StackResource resource);

    /** Sets the Region and the credentials. */
    protected abstract void configure(AwsClientBuilder<?, ?> builder);

    /** The HTTP client that all AWS clients share. */
    protected SdkHttpClient http() {
        return UrlConnectionHttpClient.create();
    }

    /** Builds any client in the way that the stack's own are built. */
    public final <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C client(B builder) {
        builder.httpClient(once(SdkHttpClient.class, this::http))
                .overrideConfiguration(config -> config.apiCallTimeout(timeouts.awsCall())
                        .apiCallAttemptTimeout(timeouts.awsAttempt())
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy()));
        configure(builder);
        if (builder instanceof PricingClientBuilder) {
            builder.region(PriceList.endpointRegion(region()));
        }
        return builder.build();
    }

    @Override
    public final Instant now() {
        return Clock.tickMillis(ZoneOffset.UTC).instant();
    }

    @Override
    public final StateTable table() {
        return once(
                StateTable.class,
                () -> new StateTable(partition(StateStore.MAIN_PARTITION), partition(StateTable.CONFIG_PARTITION)));
    }

    @Override
    public final ConnectorTable connectors() {
        return once(ConnectorTable.class, () -> new ConnectorTable(this::partition));
    }

    @Override
    public final HistoryTable history() {
        return once(HistoryTable.class, () -> new HistoryTable(partition(HistoryTable.PARTITION)));
    }

    @Override
    public final Secrets secrets() {
        return once(Secrets.class, () -> new ParameterSecrets(ssm(), stack(), this::now));
    }

    @Override
    public final CiSystems ciSystems() {
        return once(
                CiSystems.class,
                () -> new CiSystems(secrets(), this::connectors, new JdkHttp(timeouts.ciCall()), this::now));
    }

    /**
     * The bucket's URLs are signed with the DynamoDB client's credentials, and use that client's endpoint override,
     * such as {@code AWS_ENDPOINT_URL}.
     */
    @Override
    public final CacheBucket cacheBucket() {
        return once(CacheBucket.class, () -> {
            AwsServiceClientConfiguration client = dynamoDb().serviceClientConfiguration();
            String name = lookUp(StackResource.CACHE_BUCKET);
            String url = client.endpointOverride()
                    .map(endpoint -> StringUtils.removeEnd(endpoint.toString(), "/") + "/" + name)
                    .orElseGet(() -> "https://" + name + ".s3." + region() + "."
                            + PartitionMetadata.of(client.region()).dnsSuffix());
            return new CacheBucket(
                    URI.create(url),
                    region(),
                    () -> client.credentialsProvider().resolveIdentity().join(),
                    new JdkHttp(Timeouts.S3_CALL),
                    this::now);
        });
    }

    @Override
    public final void wakeTrigger() {
        new AlarmTopic(sns(), lookUp(StackResource.ALARM_TOPIC_ARN)).publishJobsQueued();
    }

    @Override
    public final Ec2Client ec2() {
        return once(Ec2Client.class, () -> client(Ec2Client.builder()));
    }

    @Override
    public final InstanceTypeCatalog instanceTypes() {
        return once(InstanceTypeCatalog.class, () -> new InstanceTypeCatalog(ec2(), this::now));
    }

    @Override
    public final SsmClient ssm() {
        return once(SsmClient.class, () -> client(SsmClient.builder()));
    }

    @Override
    public final CloudWatchClient cloudWatch() {
        return once(CloudWatchClient.class, () -> client(CloudWatchClient.builder()));
    }

    @Override
    public final IamClient iam() {
        return once(IamClient.class, () -> client(IamClient.builder()));
    }

    @Override
    public final KmsClient kms() {
        return once(KmsClient.class, () -> client(KmsClient.builder()));
    }

    @Override
    public final PricingClient pricing() {
        return once(PricingClient.class, () -> client(PricingClient.builder()));
    }

    @Override
    public final CloudFormationClient cloudFormation() {
        return once(CloudFormationClient.class, () -> client(CloudFormationClient.builder()));
    }

    @Override
    public final ExecutionStarter workflow() {
        return once(
                ExecutionStarter.class,
                () -> new ExecutionStarter(client(SfnClient.builder()), lookUp(StackResource.STATE_MACHINE_ARN)));
    }

    @Override
    public final AlertTopic alerts() {
        return once(
                AlertTopic.class,
                () -> new AlertTopic(
                        sns(),
                        lookUp(StackResource.ALERT_TOPIC_ARN),
                        lookUp(StackResource.CHAT_TOPIC_ARN),
                        this::reportError));
    }

    private SnsClient sns() {
        return once(SnsClient.class, () -> client(SnsClient.builder()));
    }

    private DynamoDbClient dynamoDb() {
        return once(DynamoDbClient.class, () -> client(DynamoDbClient.builder()));
    }

    private StateStore partition(String name) {
        return new DynamoStore(dynamoDb(), lookUp(StackResource.TABLE_NAME), name);
    }

    private <T> T once(Class<T> type, Supplier<T> make) {
        // Not computeIfAbsent, since making a client may add the HTTP client.
        if (!made.containsKey(type)) {
            made.put(type, make.get());
        }
        return type.cast(made.get(type));
    }
}

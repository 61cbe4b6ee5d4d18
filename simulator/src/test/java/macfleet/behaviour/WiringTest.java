package macfleet.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import macfleet.BadInput;
import macfleet.Json;
import macfleet.aws.AgentScripts;
import macfleet.ci.Secrets;
import macfleet.lambda.DeployHandler;
import macfleet.model.Tags;
import macfleet.sim.agent.SimAgent;
import macfleet.sim.ci.SimCiSystem;
import macfleet.sim.cloud.HostGroup;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimHost;
import macfleet.sim.cloud.SimImage;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.cloud.SimReservation;
import macfleet.sim.cloud.SimSecureStrings;
import macfleet.sim.cloudformation.Template;
import macfleet.sim.iam.Permissions;
import macfleet.sim.sdk.FaultInjector;
import macfleet.sim.stack.ResolvedTemplate;
import macfleet.state.LockedPlan;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that the template, the state machine and the handler classes agree. */
class WiringTest extends StackTest {
    private static final String FUNCTION = "AWS::Serverless::Function";

    private static final List<String> PARTITIONS =
            List.of("config", "macfleet", "access", "jobs", "runners", "history");

    private final JsonNode template = Template.parse(read("template.yaml")).json();

    private static String read(String path) {
        try {
            return Files.readString(Path.of(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void everyHandlerClassIsAFunctionThatLambdaCanMake() throws Exception {
        deploy("pools: {}");
        List<String> named = new ArrayList<>();
        for (String id : stack.resolvedTemplate.ids(FUNCTION)) {
            String[] handler = stack.resolvedTemplate
                    .properties(id)
                    .get("Handler")
                    .asText()
                    .split("::", 2);
            Class<?> type = Class.forName(handler[0]);
            assertThat(type)
                    .isPublic()
                    .isAssignableTo(type == DeployHandler.class ? RequestHandler.class : RequestStreamHandler.class);
            assertThat(type.getConstructor()).isNotNull();
            assertThat(handler[1]).isEqualTo("handleRequest");
            named.add(type.getSimpleName() + ".java");
        }

        assertThat(new File("functions/src/main/java/macfleet/lambda")
                        .list((folder, name) -> name.matches(".+Handler.java")))
                .hasSameElementsAs(named);
    }

    @Test
    void theStateMachineCallsEveryStepFunctionAndMayCallNoOther() {
        deploy("pools: {}");
        List<String> called =
                Json.read(read("statemachine/reconcile.asl.json"), JsonNode.class)
                        .findValuesAsText("FunctionName")
                        .stream()
                        .map(name -> StringUtils.substringBetween(name, "${", "}"))
                        .toList();
        List<String> functions = stack.resolvedTemplate.ids(FUNCTION);

        assertThat(functions)
                .filteredOn(id -> !called.contains(id))
                .containsExactlyInAnyOrder(
                        "TriggerFunction",
                        "ConfigCheckFunction",
                        "DeployFunction",
                        "SecretsFunction",
                        "WebhookFunction");
        assertThat(functions)
                .filteredOn(id -> stack.resolvedTemplate
                        .permissions("StateMachine")
                        .allows("lambda:InvokeFunction", id + ".Alias", Map.of()))
                .containsExactlyInAnyOrderElementsOf(called);
    }

    @Test
    void theErrorsThatTheStateMachineNamesExist() throws ClassNotFoundException {
        List<String> errors = Pattern.compile("\"(macfleet\\.[\\w.]+)\"")
                .matcher(read("statemachine/reconcile.asl.json"))
                .results()
                .map(found -> found.group(1))
                .toList();

        // Executions that started before an upgrade, and users' own rules, match these names.
        assertThat(errors).containsExactlyInAnyOrder("macfleet.BadInput", "macfleet.workflow.PoolFailed");
        for (String error : errors) {
            assertThat(Class.forName(error)).isAssignableTo(RuntimeException.class);
        }
    }

    /** {@code sam build} corrects a relative path only on the function itself. */
    @Test
    void samBuildLeavesEveryFunctionsJarAlone() {
        assertThat(template.get("Resources"))
                .filteredOn(resource -> resource.get("Type").asText().equals(FUNCTION))
                .isNotEmpty()
                .allSatisfy(function -> {
                    assertThat(function.at("/Metadata/SkipBuild").asBoolean()).isTrue();
                    assertThat(function.at("/Properties/CodeUri").asText()).endsWith(".jar");
                });
    }

    @Test
    void theTerraformModuleUploadsEveryFileThatTheTemplateNames() {
        String module = read("examples/terraform/main.tf");

        assertThat(template.findValuesAsText("ContentUri")).containsExactly("config/");
        for (String key : List.of("CodeUri", "DefinitionUri")) {
            assertThat(Set.copyOf(template.findValuesAsText(key)))
                    .singleElement()
                    .satisfies(path -> assertThat(module).contains("${local.home}/" + path));
        }
    }

    @Test
    void theLockNeedsNoReservedConcurrencyAndOutlastsAFunction() {
        assertThat(template.findValue("ReservedConcurrentExecutions")).isNull();
        assertThat(template.findValues("Timeout"))
                .isNotEmpty()
                .allMatch(seconds -> seconds.asLong() < LockedPlan.LEASE.toSeconds());
    }

    @Test
    void theDefaultMachinesAreLockedDownAndCannotResizeOrRetagTheirPool() {
        deploy("pools: {}");
        List<String> launchedFrom = new ArrayList<>(stack.resolvedTemplate.ids("AWS::EC2::LaunchTemplate"));
        launchedFrom.remove("SecurityGroupsLaunchTemplate");
        for (String id : launchedFrom) {
            JsonNode data = stack.resolvedTemplate.properties(id).get("LaunchTemplateData");
            assertThat(data.at("/MetadataOptions/HttpTokens").asText()).isEqualTo("required");
            assertThat(data.at("/BlockDeviceMappings/0/Ebs/Encrypted").asBoolean())
                    .isTrue();
        }
        assertThat(stack.resolvedTemplate.properties("MachineSecurityGroup").has("SecurityGroupIngress"))
                .isFalse();
        JsonNode role = stack.resolvedTemplate.properties("MachineRole");
        assertThat(role.has("ManagedPolicyArns")).isFalse();
        assertThat(stack.deployments.machineRole().actions())
                .allMatch(
                        action -> action.matches(
                                "(ec2messages|ssmmessages):\\w+|ssm:(UpdateInstanceInformation|ListInstanceAssociations)"
                                        + "|execute-api:Invoke|ecr:(GetAuthorizationToken|BatchGetImage|GetDownloadUrlForLayer)"));
    }

    @ParameterizedTest
    @CsvSource({
        "TerminateFunction,ec2:TerminateInstances,instance,aws:ResourceTag",
        "ReleaseFunction,ec2:ReleaseHosts,dedicated-host,aws:ResourceTag",
        "DrainFunction,ssm:SendCommand,instance,ssm:resourceTag"
    })
    void destructiveActionsAreLimitedByThisStacksTag(String function, String action, String type, String key) {
        deploy("pools: {}");
        Predicate<List<String>> allowed = owner -> stack.resolvedTemplate
                .permissions(function)
                .allows(action, SimAccount.arn("ec2", type + "/x-1"), Map.of(key + "/" + Tags.POOL, owner));

        assertThat(allowed).accepts(List.of("macfleet/ios")).rejects(List.of(), List.of("macfleet-2/ios"));
        assertThat(stack.resolvedTemplate.ids(FUNCTION))
                .filteredOn(
                        id -> stack.resolvedTemplate.permissions(id).actions().contains(action))
                .containsExactly(function);
    }

    @ParameterizedTest
    @CsvSource({"WebhookFunction, jobs, webhook, credentials", "RunnerFunction, runners, credentials, webhook"})
    void aFunctionThatFacesTheInternetWritesOnePartitionAndHasNoEc2Rights(
            String function, String partition, String secret, String otherSecret) {
        deploy("pools: {}");
        Permissions role = stack.resolvedTemplate.permissions(function);
        BiPredicate<String, String> mayUse = (action, key) -> role.allows(
                action, ResolvedTemplate.tableArn(stack.name), Map.of("dynamodb:LeadingKeys", List.of(key)));
        Predicate<String> mayRead = name -> role.allows(
                "ssm:GetParameter",
                SimAccount.arn("ssm", "parameter/macfleet/" + name + "/github/github.com/example"),
                Map.of());
        List<String> partitions = PARTITIONS;

        assertThat(role.actions())
                .isSubsetOf(
                        "dynamodb:GetItem",
                        "dynamodb:PutItem",
                        "dynamodb:DeleteItem",
                        "ssm:GetParameter",
                        "kms:Decrypt",
                        "sns:Publish",
                        "s3:AbortMultipartUpload",
                        "s3:DeleteObject",
                        "s3:GetObject",
                        "s3:ListBucket",
                        "s3:ListMultipartUploadParts",
                        "s3:PutObject");
        assertThat(partitions)
                .filteredOn(key -> mayUse.test("dynamodb:PutItem", key) || mayUse.test("dynamodb:DeleteItem", key))
                .containsExactly(partition);
        assertThat(partitions)
                .filteredOn(key -> mayUse.test("dynamodb:GetItem", key))
                .containsOnly("access", "jobs", partition);
        assertThat(mayRead).accepts("macfleet/" + secret).rejects("macfleet/" + otherSecret, "macfleet-2/" + secret);
    }

    @Test
    void theEndpointAnswersOnlyWhileAPoolHasAConnector() {
        deploy(fleet("max: 1"));
        assertThat(stack.httpApi.postToAgentApi(null, "/runner", "").status()).isEqualTo(404);

        deploy(fleet("max: 1, " + connector("buildkite", "linux")));
        assertThat(stack.httpApi.postToAgentApi(null, "/runner", "").status()).isEqualTo(403);

        deploy(fleet("max: 1"));
        assertThat(stack.httpApi.postToAgentApi(null, "/runner", "").status()).isEqualTo(404);
    }

    @ParameterizedTest
    @ValueSource(strings = {"MacAgentLaunchTemplate", "LinuxAgentLaunchTemplate"})
    void theUserDataIsTheBootstrapThatRunCommandSends(String template) {
        deploy("pools: {}");
        String userData = stack.resolvedTemplate
                .properties(template)
                .requiredAt("/LaunchTemplateData/UserData")
                .asText();

        assertThat(new String(Base64.getDecoder().decode(userData), UTF_8))
                .isEqualTo(AgentScripts.bootstrap(stack.httpApi.agentUrl(), SimAccount.REGION))
                .doesNotContain(AgentScripts.version());
    }

    @Test
    void eachAlarmTellsBothTopicsWhenItBeginsAndEnds() {
        deploy("pools: {}");

        assertThat(stack.resolvedTemplate.ids("AWS::CloudWatch::Alarm"))
                .map(stack.resolvedTemplate::properties)
                .isNotEmpty()
                .allSatisfy(alarm -> {
                    assertThat(alarm.get("AlarmActions").toString()).contains("AlertTopic", "ChatTopic");
                    assertThat(alarm.get("OKActions")).isEqualTo(alarm.get("AlarmActions"));
                });
    }

    @Test
    void aChatChannelGetsTheChatTopicAndCanRunNoCommand() {
        String id = "00000000-0000-0000-0000-00000000000";
        parameters.put("SlackChannel", "T01/C02");
        parameters.put("TeamsChannel", id + "1/" + id + "2/19%3Aabc%40thread.tacv2");
        deploy("pools: {}");

        JsonNode slack = stack.resolvedTemplate.properties("SlackAlerts");
        JsonNode teams = stack.resolvedTemplate.properties("TeamsAlerts");
        assertThat(List.of(
                        slack.get("SlackWorkspaceId"),
                        slack.get("SlackChannelId"),
                        teams.get("TeamsTenantId"),
                        teams.get("TeamId"),
                        teams.get("TeamsChannelId")))
                .map(JsonNode::asText)
                .containsExactly("T01", "C02", id + "1", id + "2", "19%3Aabc%40thread.tacv2");
        assertThat(List.of(slack, teams)).allSatisfy(channel -> {
            assertThat(channel.get("SnsTopicArns").toString())
                    .contains("ChatTopic")
                    .doesNotContain("AlertTopic");
            assertThat(channel.at("/GuardrailPolicies/0").asText()).endsWith("/AWSDenyAll");
        });
        assertThat(stack.resolvedTemplate.properties("ChatRole").fieldNames())
                .toIterable()
                .doesNotContain("Policies", "ManagedPolicyArns");
    }

    @Test
    void eachApiHasAnAlarm() {
        deploy("pools: {}");

        assertThat(stack.resolvedTemplate.ids("AWS::CloudWatch::Alarm"))
                .map(id -> stack.resolvedTemplate
                        .properties(id)
                        .at("/Dimensions/0/Value")
                        .asText())
                .containsAll(stack.resolvedTemplate.ids("AWS::ApiGatewayV2::Api"));
    }

    private void dropARoleAndAKey(String config) {
        String key = SimAccount.arn("kms", "key/ci");
        cloud.resources.keys.aliases.put("alias/ci", key);
        cloud.resources.images.put("ami-1", new SimImage("ami-1", "arm64_mac", SimImage.Defect.NONE, false, key));
        cloud.resources.keys.encryptionByDefault = true;
        cloud.resources.addTemplate(
                "keyed",
                data -> data.imageId("ami-1")
                        .blockDeviceMappings(
                                mapping -> mapping.deviceName("/dev/sdb").ebs(ebs -> ebs.kmsKeyId("alias/ci")),
                                mapping -> mapping.deviceName("/dev/sdc").ebs(ebs -> ebs.volumeSize(10))));
        cloud.resources.profiles.put("profile/ci", ResolvedTemplate.roleArn("ci"));
        cloud.resources.addTemplate(
                "role", data -> data.imageId("ami-1").iamInstanceProfile(profile -> profile.arn("profile/ci")));
        assertThatThrownBy(() -> stack.deployments.deploy(
                        config + "  role: {max: 1, launchTemplate: role, " + connector("github", "role") + "}\n"))
                .hasMessageContaining("execute-api:Invoke");
        String keyed = config + "  keyed: {max: 1, launchTemplate: keyed}\n";
        stack.deployments.deploy(
                keyed, Map.of("AllowHostResourceGroups", "true", "InstanceRoleArns", "*", "KmsKeyArns", key));
        assertThatThrownBy(() -> stack.deployments.deploy(keyed, parameters)).hasMessageContaining("KmsKeyArns");
        stack.deployments.deploy(config, parameters);
        stack.deployments.deploy(keyed, parameters);
        stack.deployments.deployAndRollBack(Map.of("AllowHostResourceGroups", "true", "KmsKeyArns", key), () -> {});
        stack.deployments.deploy(config, parameters);
    }

    private void tryToDropThePoolsAndToDelete() {
        assertThatThrownBy(() -> deploy("pools: {}")).isInstanceOf(BadInput.class);
        assertThatThrownBy(stack.deployments::delete).isInstanceOf(BadInput.class);
    }

    private void disownAMacWithVmsTakeItBackAndDropItsPool() {
        deploy("pools: {vms: {kind: mac, instanceTypes: [mac2.metal], min: 1, max: 1, " + connector("buildkite", "vms")
                + ", vms: {images: {new: 'registry.example.com/macos:new', old: 'registry.example.com/macos:old'}}}}");
        hours(2);
        SimCiSystem vms = ciSystems.get("vms");
        vms.submit(ofMinutes(5), job -> vms.askForImage(job, "old"));
        minutes(20);
        SimHost host = launched.get(launched.size() - 1).host;
        execute("{'pool': 'vms', 'disown': true}");
        minutes(20);
        host.tag(Tags.POOL, "macfleet/vms");
        launched.get(launched.size() - 1).tag(Tags.NO_OTHER_AGENT, "true");
        execute("{'pool': 'vms', 'clear': true}");
        minutes(20);
        execute("{'pool': 'vms', 'retire': true}");
        hours(26);
        deploy("pools: {}");
    }

    private void loseACacheAndLeaveAnUploadUnfinished() {
        String pool = "pools: {warm: {kind: fleet, instanceTypes: [c6i.large], min: 1, max: 2, reuse: true, "
                + connector("github", "warm") + ", cache: {repositories: example/app}}}";
        deploy(pool);
        SimCiSystem warm = ciSystems.get("warm");
        Runnable push = () -> {
            warm.submit(ofMinutes(1), job -> job.defaultBranch = true);
            minutes(15);
        };
        push.run();
        stack.cacheBucket.objects.clear();
        deploy(pool.replace("min: 1", "min: 2"));
        minutes(15);
        push.run();
        hours(6);
        warm.agents().cacheUploadTakes = ofHours(10);
        push.run();
        machines().forEach(machine -> warm.agents().on(machine).stop(SimAgent.Cure.RESTART));
        hours(2);
        execute("{'pool': 'warm', 'retire': true}");
        minutes(30);
    }

    private void queueAJobWhileItsPoolIsLocked() {
        transport.faults = new FaultInjector() {
            @Override
            public Duration stepDelay() {
                return Duration.ofSeconds(1);
            }
        };
        for (int job = 0; job < 8; job++) {
            cloud.clock.after(
                    Duration.ofSeconds(job), () -> ciSystems.get("actions").submit(ofMinutes(1)));
        }
        minutes(1);
        transport.faults = FaultInjector.NONE;
    }

    private boolean mayUse(String function, String action, String partition) {
        return stack.resolvedTemplate
                .permissions(function)
                .allows(
                        action,
                        ResolvedTemplate.tableArn(stack.name),
                        Map.of("dynamodb:LeadingKeys", List.of(partition)));
    }

    @ParameterizedTest
    @CsvSource({
        "config, Deploy",
        "access, Deploy Trigger Accept LaunchMacs LaunchFleet Drain",
        "jobs, Trigger Webhook Unlock",
        "runners, Deploy Trigger Runner Drain",
        "history, Trigger Unlock"
    })
    void onlyTheseFunctionsMayChangeAPartition(String partition, String writers) {
        deploy("pools: {}");

        assertThat(stack.resolvedTemplate.ids(FUNCTION))
                .filteredOn(id -> Stream.of("PutItem", "DeleteItem", "UpdateItem", "BatchWriteItem")
                        .anyMatch(action -> mayUse(id, "dynamodb:" + action, partition)))
                .map(id -> StringUtils.removeEnd(id, "Function"))
                .containsExactlyInAnyOrder(writers.split(" "));
    }

    @Test
    void theTableCanBeRestoredAndTheSecretsKeyOutlivesTheStack() {
        assertThat(template.at(
                                "/Resources/Table/Properties/PointInTimeRecoverySpecification/PointInTimeRecoveryEnabled")
                        .asBoolean())
                .isTrue();
        assertThat(template.at("/Resources/SecretsKey/DeletionPolicy").asText()).isEqualTo("RetainExceptOnCreate");
        assertThat(template.at("/Outputs/SecretsKeyArn/Value").toString()).contains("SecretsKey", "Arn");
    }

    /** Runs a stack from deploy to deletion, and then looks for grants that it never needed. */
    @Test
    void eachFunctionUsesEveryActionThatItIsGranted() {
        parameters.put("AllowHostResourceGroups", "true");
        cloud.resources.hostGroups.put(GROUP, new HostGroup(GROUP, false));
        cloud.reservations.add(new SimReservation("cr-01", "m7i.large", ZONE_A, 1));
        cloud.hosts.allocate("mac2.metal", ZONE_A, Map.of(Tags.POOL, "macfleet/ios", Tags.KEEP, "true"));
        String config = mac(
                        "min: 3, max: 3, healthCheck: pgrep agent, demand: {queue: {queued: {namespace: CI, metric: Queued}}, alarms: [{name: idle, remove: 1, every: 5m}]}")
                + "  grouped: {min: 1, max: 1, hostResourceGroup: '" + GROUP + "'}\n"
                + "  linux: {kind: fleet, instanceTypes: [m7i.large], min: 2, max: 2, purchase: [reservations, spot], securityGroups: sg-1}\n"
                + "  xcode: {min: 1, max: 1, " + connector("github", "xcode") + "}\n"
                + "  actions: {kind: fleet, instanceTypes: [c6i.large], purchase: [reservations, spot], max: 1, reservations: {group: '"
                + GROUP
                + "'}, " + connector("github", "linux")
                + "}\n";
        cloud.resources.fullSubnets.add("subnet-0c");
        cloud.resources.addSecurityGroup("sg-1", SimAccount.VPC);
        parameters.putAll(Map.of("FunctionSubnetIds", "subnet-0a", "FunctionSecurityGroupIds", "sg-1"));
        cloud.reservations.add(new SimReservation("cr-01", "c6i.large", ZONE_A, 1));
        cloud.reservations.get(0).group = GROUP;
        deploy(config);
        queueAJobWhileItsPoolIsLocked();
        cloud.secureStrings.put(Secrets.formerParameter(stack.name, "webhook/old"), "a", SimSecureStrings.AWS_MANAGED);
        dropARoleAndAKey(config);
        tryToDropThePoolsAndToDelete();
        stack.deployments.deployAndRollBack(config + "  extra: {min: 1, max: 1}\n", () -> minutes(5));
        // As in the middle of an upgrade from a release without that partition.
        stack.operator().table().resetConfigPartition();
        execute("{'pool': 'ios'}");
        execute("{}");
        tryToDropThePoolsAndToDelete();
        hours(2);
        machines().stream().filter(machine -> machine.spot).forEach(cloud.instances::interrupt);
        machines().stream().filter(machine -> machine.owner().endsWith("ios")).forEach(mac -> mac.agentRuns = false);
        hours(2);
        refuse("ec2:DescribeHosts");
        hours(1);
        transport.faults = FaultInjector.NONE;
        submit(1, ofHours(1));
        machines().get(0).drain = SimInstance.DrainResult.FAILS;
        Stream.of("ios", "grouped", "linux", "xcode", "actions")
                .forEach(pool -> execute("{'pool': '" + pool + "', 'retire': true}"));
        execute("{}");
        tryToDropThePoolsAndToDelete();
        minutes(30);
        machines().forEach(machine -> machine.drain = SimInstance.DrainResult.WORKS);
        hours(26);
        execute("{'pool': 'unheard-of'}");
        loseACacheAndLeaveAnUploadUnfinished();
        disownAMacWithVmsTakeItBackAndDropItsPool();
        stack.deployments.delete();

        Map<String, Set<String>> unused = new TreeMap<>();
        for (String id : stack.resolvedTemplate.ids(FUNCTION)) {
            Set<String> actions =
                    new TreeSet<>(stack.resolvedTemplate.permissions(id).actions());
            actions.removeAll(stack.lambda.used(id));
            for (String action : stack.lambda.used(id)) {
                PARTITIONS.stream()
                        .filter(partition -> mayUse(id, action, partition)
                                && action.startsWith("dynamodb:")
                                && !stack.lambda.usedPartitions(id, action).contains(partition))
                        .forEach(partition -> actions.add(action + " on " + partition));
            }
            if (!actions.isEmpty()) {
                unused.put(id, actions);
            }
        }
        // EC2 makes this call in the caller's name at an account's first Spot launch, which is not modelled.
        assertThat(unused.remove("LaunchFleetFunction")).containsExactly("iam:CreateServiceLinkedRole");
        // Only a parameter in the advanced tier needs it.
        assertThat(unused.remove("SecretsFunction")).containsExactly("kms:GenerateDataKey");
        // The simulator's functions are given their table.
        assertThat(unused).isEqualTo(Map.of("ConfigCheckFunction", Set.of("cloudformation:DescribeStackResource")));
    }
}

package macfleet.sim.sdk;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import macfleet.Lists;
import macfleet.sim.cloud.LaunchResources;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.cloud.SimImage;
import macfleet.sim.cloud.SimInstance;
import macfleet.sim.cloud.SimResource;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateVersion;
import software.amazon.awssdk.services.ec2.model.ResourceType;
import software.amazon.awssdk.services.ec2.model.ResponseLaunchTemplateData;
import software.amazon.awssdk.services.ec2.model.Tag;
import software.amazon.awssdk.services.ec2.model.TagSpecification;

/** The IAM checks on a call that creates, tags or changes EC2 resources. */
final class LaunchAuthorization {
    private static final int MAX_TAGS = 50;

    private final SimCaller caller;

    LaunchAuthorization(SimCaller caller) {
        this.caller = caller;
    }

    SimImage image(ResponseLaunchTemplateData data) {
        LaunchResources.parameter(data.imageId())
                .ifPresent(name -> caller.authorize(
                        "ssm:GetParameters",
                        name.startsWith("/aws/")
                                ? "arn:aws:ssm:" + SimAccount.REGION + "::parameter" + name
                                : SimAccount.arn("ssm", "parameter" + name),
                        Map.of()));
        return caller.cloud.resources.image(data.imageId());
    }

    /** Checks a launch from a template, and returns the tags of its instances. */
    Map<String, String> launch(String action, LaunchTemplateVersion template, List<TagSpecification> tags) {
        ResponseLaunchTemplateData data = template.launchTemplateData();
        SimImage image = image(data);
        caller.authorize(action, "arn:aws:ec2:" + SimAccount.REGION + "::image/" + image.id(), Map.of());
        for (String used : List.of(
                "launch-template/" + template.launchTemplateId(), "subnet/*", "volume/*", "network-interface/*")) {
            caller.authorize(action, SimAccount.arn("ec2", used), Map.of());
        }
        if (action.equals("ec2:RunInstances")) {
            caller.authorize(action, SimAccount.arn("ec2", "security-group/*"), Map.of());
        }
        if (data.iamInstanceProfile() != null) {
            caller.authorize(
                    "iam:PassRole",
                    requireNonNull(caller.cloud.resources.profiles.get(
                            data.iamInstanceProfile().arn())),
                    Map.of("iam:PassedToService", List.of("ec2.amazonaws.com")));
        }
        Map<String, String> merged = new TreeMap<>();
        Lists.filter(data.tagSpecifications(), ofTemplate -> ofTemplate.resourceType() == ResourceType.INSTANCE)
                .forEach(ofTemplate -> ofTemplate.tags().forEach(tag -> merged.put(tag.key(), tag.value())));
        merged.putAll(create(action, ResourceType.INSTANCE, tags));
        ModelledParameters.atMost(MAX_TAGS, merged.keySet(), "tags");
        return merged;
    }

    /** Authorizes creating a resource, and tagging everything that the call creates. Returns that resource's tags. */
    Map<String, String> create(String action, ResourceType type, List<TagSpecification> specifications) {
        Map<String, String> own = new TreeMap<>();
        for (TagSpecification specification : specifications) {
            ModelledParameters.atMost(MAX_TAGS, specification.tags(), "tags");
            Map<String, List<String>> context = requested(specification.tags());
            context.put("ec2:CreateAction", List.of(action.substring("ec2:".length())));
            caller.authorize(
                    "ec2:CreateTags", SimAccount.arn("ec2", specification.resourceTypeAsString() + "/*"), context);
            if (specification.resourceType() == type) {
                specification.tags().forEach(tag -> own.put(tag.key(), tag.value()));
            }
        }
        caller.authorize(
                action,
                SimAccount.arn("ec2", type + "/*"),
                requested(specifications.stream()
                        .filter(specification -> specification.resourceType() == type)
                        .flatMap(specification -> specification.tags().stream())
                        .toList()));
        return own;
    }

    /** Checks an action on something that exists, by its tags and any that the request carries. */
    void change(String action, SimResource<?> resource, List<Tag> tags) {
        Map<String, List<String>> context = requested(tags);
        String prefix = action.startsWith("ssm:") ? "ssm:resourceTag/" : "aws:ResourceTag/";
        resource.tags().forEach((key, value) -> context.put(prefix + key, List.of(value)));
        if (resource instanceof SimInstance) {
            context.put("ec2:InstanceType", List.of(resource.type));
        }
        caller.authorize(action, resource.arn(), context);
    }

    private static Map<String, List<String>> requested(List<Tag> tags) {
        Map<String, List<String>> context = new HashMap<>();
        Lists.filter(tags, tag -> tag.value() != null)
                .forEach(tag -> context.put("aws:RequestTag/" + tag.key(), List.of(tag.value())));
        context.put("aws:TagKeys", Lists.map(tags, Tag::key));
        return context;
    }
}

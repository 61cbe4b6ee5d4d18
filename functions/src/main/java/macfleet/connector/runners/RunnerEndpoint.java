package macfleet.connector.runners;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import macfleet.aws.AgentScripts;
import macfleet.config.AgentConfig;
import macfleet.config.CacheSettings;
import macfleet.config.ConnectorSettings;
import macfleet.config.JobSettings;
import macfleet.connector.CiSystems;
import macfleet.connector.ConnectorTable;
import macfleet.connector.HttpReply;
import macfleet.connector.Routes;
import macfleet.state.Decision;
import macfleet.state.runner.AgentAccess;
import macfleet.state.runner.RunnerActivity;
import macfleet.state.runner.SlotRecord;
import macfleet.vms.ImagePlan;
import macfleet.vms.SlotRequest;

/** Answers the requests of bootstraps and agents, whose signature API Gateway has checked. {@code log} takes a pool's name and a line. */
public record RunnerEndpoint(ConnectorTable table, CiSystems systems, BiConsumer<String, Decision> log) {
    /** Who signed a request. EC2 names the session of an instance role after the instance, and IAM gives both as {@code ROLE_ID:INSTANCE}. */
    public record Caller(String roleId, String machineId) {
        private static final Pattern USER_ID = Pattern.compile("(\\w+):(i-[0-9a-f]{1,32})");

        /** Empty if it is not an instance's. */
        public static Optional<Caller> parse(String userId) {
            Matcher parts = USER_ID.matcher(userId);
            return parts.matches() ? Optional.of(new Caller(parts.group(1), parts.group(2))) : Optional.empty();
        }

        /**
         * The machine's access item, if the caller has the machine's role. The instance id alone proves nothing:
         * whoever assumes another role can choose that session's name.
         */
        public Optional<AgentAccess> access(ConnectorTable table) {
            return table.access.get(machineId).filter(access -> roleId.equals(access.roleId()));
        }
    }

    /** The script that installs the agent with the machine's settings. */
    public HttpReply install(Caller caller, String region, Consumer<MachineLog> machineLog) {
        Routes routes = table.routes();
        Routes.AgentApi api = routes.agentApi();
        AgentAccess access = caller.access(table).orElse(null);
        if (api == null || access == null || access.disowned()) {
            machineLog.accept(
                    new MachineLog(
                            "",
                            caller.machineId(),
                            "bootstrap",
                            null,
                            "refused its agent: the stack has not launched or adopted this machine, or knows it by another role"));
            return HttpReply.UNAUTHORIZED;
        }
        ConnectorSettings connector = routes.connector(access.pool()).orElse(null);
        if (connector == null) {
            return new HttpReply(404, "the pool has left the config");
        }
        JobSettings jobs = connector.jobs();
        // Root can reach the machine's role, so a job gets sudo only with a role that it may use.
        boolean sudo = jobs.oneJob() && (jobs.instanceRole() || caller.roleId().equals(api.linuxRoleId()));
        AgentConfig config = table.agentConfig(access.pool());
        List<String> settings = new ArrayList<>(List.of(
                "install=" + AgentScripts.installId(jobs, config.ref()),
                "configId=" + config.checksId(jobs),
                "endpoint=" + api.url(),
                "ciUrl=" + systems.of(connector).runnersUrl(connector),
                "region=" + region,
                "machine=" + caller.machineId(),
                "jobsUseInstanceRole=" + jobs.instanceRole(),
                "vmSlots=" + jobs.vmSlots(),
                "adopted=" + access.adopted(),
                "oneJob=" + jobs.oneJob(),
                "sudo=" + sudo));
        settings.addAll(config.settings());
        CacheSettings cache = jobs.cache();
        if (cache != null) {
            settings.add("cacheGiB=" + cache.size());
            settings.add(AgentScripts.file(
                    "cache-paths",
                    cache.paths().stream().map(path -> path + "\n").collect(joining())));
        }
        config.files().forEach((name, text) -> settings.add(AgentScripts.file(name, text)));
        machineLog.accept(new MachineLog(
                access.pool(), caller.machineId(), "bootstrap", null, "fetched agent " + AgentScripts.version()));
        return new HttpReply(200, AgentScripts.install(settings));
    }

    public HttpReply answer(Caller caller, String body, Instant now) {
        String machineId = caller.machineId();
        AgentAccess access = caller.access(table).orElse(null);
        if (access == null) {
            return HttpReply.UNAUTHORIZED;
        }
        AgentRequest request = AgentRequest.parse(body).orElse(null);
        if (request == null) {
            return new HttpReply(400, "the body needs runner and platform");
        }
        SlotRequest slot = request.slot();
        SlotItem item = new SlotItem(table, SlotRecord.name(machineId, slot == null ? 0 : slot.slot()));
        if (item.locked(now)) {
            return new HttpReply(200, AgentReply.WAIT_BRIEFLY.body());
        }
        SlotRecord asked =
                item.record().asked(request.installId(), request.runner(), request.foreign(), slot != null, now);
        SlotRecord report = asked.with(asked.checks()
                .reported(request.checks(), request.preparing(), request.runner() == RunnerActivity.BUSY, now));
        // An agent that was installed for another number of slots gets no runner until it has been installed again.
        ConnectorSettings wanted = access.draining() || access.disowned()
                ? null
                : table.routes()
                        .givingRunnersTo(access.pool())
                        .filter(pool -> slot == null
                                ? pool.jobs().vmSlots() == 0
                                : slot.slot() < pool.jobs().vmSlots())
                        .orElse(null);
        RunnerIssuer runners = new RunnerIssuer(table, systems, access, item, log);
        ReplyAndRecord answer = slot == null || wanted == null
                ? runners.answer(request, wanted, report)
                : new VmSlotReplies(
                                table,
                                runners,
                                access.pool(),
                                wanted,
                                item.name,
                                request,
                                slot,
                                table.imagePlans.get(access.pool()).orElse(ImagePlan.NONE))
                        .answer(report);
        if (!item.save(answer.report())) {
            return new HttpReply(200, AgentReply.WAIT_BRIEFLY.body());
        }
        // A busy agent is told too, since the stack may be deleted before its job ends.
        AgentReply reply = access.disowned() ? answer.reply().with("uninstall", "1") : answer.reply();
        return new HttpReply(200, reply.body());
    }
}

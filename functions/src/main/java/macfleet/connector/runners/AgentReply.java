package macfleet.connector.runners;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import macfleet.ci.JobToken;
import macfleet.ci.RunnerArchive;
import macfleet.ci.RunnerCredential;
import macfleet.connector.KeyValueLines;

/** What an agent is told to do, after how many seconds it asks again, and the reply's other lines. */
record AgentReply(String action, int pollSeconds, Map<String, String> fields) {
    /**
     * An agent asks at once when anything changes, so this poll is only a heartbeat. It makes up most of a connector's
     * running cost.
     */
    static final AgentReply WAIT = new AgentReply("wait", 120, Map.of());

    static final AgentReply WAIT_BRIEFLY = new AgentReply("wait", 20, Map.of());

    /**
     * For a ready Buildkite runner. A job waits on average half of this for a pool's only idle runner, and less if
     * there are several.
     */
    static final AgentReply WAIT_FOR_JOB = new AgentReply("wait", 10, Map.of());

    /** For a machine without a runner that a job may be waiting for. */
    static final AgentReply WAIT_FOR_CHANGE = new AgentReply("wait", 5, Map.of());

    static final AgentReply STOP = new AgentReply("stop", 20, Map.of());

    /** The CI system has confirmed that the runner has no job and will get none. */
    static final AgentReply STOP_REMOVED = STOP.with("removed", "1");

    static final AgentReply DRAIN = new AgentReply("drain", 20, Map.of());

    /** The CI system says that the slot's job is over, so its processes or its VM are ended. */
    static final AgentReply KILL = new AgentReply("kill", 20, Map.of());

    /** A one-job machine will get no other runner. */
    static final AgentReply SHUTDOWN = new AgentReply("shutdown", 120, Map.of());

    static final AgentReply TRY = new AgentReply("try", 20, Map.of());

    private static final int JITTER_SECONDS = 4;

    /** Spreads the slots that wait for the same moment over a few seconds. The slot seeds the jitter, since copies of a SnapStart snapshot would share any other seed. */
    static AgentReply retryAt(Instant time, String slot, Instant now) {
        long seconds = Duration.between(now, time).plusMillis(999).toSeconds();
        int jitter = new SplittableRandom(31L * slot.hashCode() + now.toEpochMilli()).nextInt(JITTER_SECONDS);
        return WAIT.askingAgainIn((int) Math.max(1, Math.min(WAIT_BRIEFLY.pollSeconds, seconds)) + jitter);
    }

    static AgentReply run(RunnerCredential credential, RunnerArchive archive) {
        return new AgentReply("run", 20, credential.options())
                .with("system", credential.system())
                .with("name", credential.runner().name())
                .with("credential", credential.secret())
                .with(archive);
    }

    static AgentReply job(JobToken token) {
        return new AgentReply("job", 20, Map.of("job", token.job(), "credential", token.secret()));
    }

    AgentReply with(String key, String value) {
        Map<String, String> more = new HashMap<>(fields);
        more.put(key, value);
        return new AgentReply(action, pollSeconds, more);
    }

    AgentReply with(RunnerArchive archive) {
        return with("url", archive.url()).with("sha256", archive.sha256());
    }

    AgentReply askingAgainIn(int seconds) {
        return new AgentReply(action, seconds, fields);
    }

    String body() {
        return "action=" + action + "\npoll=" + pollSeconds + "\n" + KeyValueLines.format(fields);
    }

    /** Leaves out the credential. */
    @Override
    public String toString() {
        return action;
    }
}

package macfleet.sim.sdk;

import static java.time.Duration.ofMillis;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import macfleet.ci.CiException;
import macfleet.ci.Http;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.cloud.SimAccount;
import macfleet.sim.iam.Permissions;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;

/** Makes API calls as one IAM role, with permission checks, the SDK's retries and injected faults. */
public final class SimCaller {
    /** As in the SDK's standard retry mode. */
    private static final int ATTEMPTS = 3;

    private static final int MOST_STALLED = 8;
    private static final Duration BACKOFF = ofMillis(500);

    final SimTransport transport;
    final SimAccount cloud;
    final String name;
    private final @Nullable Permissions permissions;
    private final Set<String> used = new HashSet<>();
    private final Map<String, Set<String>> usedPartitions = new HashMap<>();
    /** By action, the resources and table partitions that have been allowed. A role's policies never change. */
    private final Map<String, Set<String>> allowed = new HashMap<>();

    private Instant deadline = Instant.MAX;

    /** With null permissions the caller is an administrator, and no faults are injected into its calls. */
    public SimCaller(SimTransport transport, String name, @Nullable Permissions permissions) {
        this.transport = transport;
        this.cloud = transport.cloud;
        this.name = name;
        this.permissions = permissions;
    }

    /** The actions that it has needed so far. */
    public Set<String> used() {
        return used;
    }

    /** The partitions of the table on which it has needed an action so far. */
    public Set<String> usedPartitions(String action) {
        return usedPartitions.getOrDefault(action, Set.of());
    }

    /** Runs one invocation of a function, which makes no call after its timeout or a crash. */
    public <T> T within(Duration timeout, Supplier<T> invocation) {
        Instant outer = deadline;
        deadline = cloud.now().plus(timeout);
        try {
            return invocation.get();
        } finally {
            deadline = outer;
        }
    }

    /** A call whose action takes only {@code *} as its resource. */
    <T> T read(String action, Supplier<T> answer) {
        return call(action, () -> {
            authorizeOnce(action, "*", null);
            return answer.get();
        });
    }

    <T> T call(String action, Supplier<T> effect) {
        for (int attempt = 1; ; attempt++) {
            try {
                return attempt(action, effect);
            } catch (SdkException e) {
                if (attempt == ATTEMPTS
                        || (e instanceof AwsServiceException refusal
                                && refusal.statusCode() < 500
                                && !refusal.isThrottlingException())) {
                    throw e;
                }
                cloud.clock.elapse(BACKOFF.multipliedBy(attempt));
            }
        }
    }

    /** Sends a request to a CI system. Nothing retries it. */
    public Http.Response send(Http.Request request) {
        Http server = server(request);
        FaultInjector.Fault fault =
                (permissions == null ? FaultInjector.NONE : transport.faults).onCall("http:" + request.method());
        if (fault == FaultInjector.Fault.CRASH_BEFORE || !cloud.now().isBefore(deadline)) {
            throw crash();
        }
        Http.Response response = fault == FaultInjector.Fault.SERVER_ERROR
                ? new Http.Response(502, Map.of(), "Bad Gateway")
                : server.send(request);
        if (fault == FaultInjector.Fault.CRASH_AFTER) {
            throw crash();
        }
        if (fault == FaultInjector.Fault.LOST_REPLY) {
            throw new CiException(request + " timed out.", null);
        }
        return response;
    }

    /** Unless the role allows the action, records the denial and throws UnauthorizedOperation. */
    public void authorize(String action, String resource, Map<String, List<String>> context) {
        used.add(action);
        context.getOrDefault("dynamodb:LeadingKeys", List.of())
                .forEach(partition -> usedPartitions
                        .computeIfAbsent(action, first -> new HashSet<>())
                        .add(partition));
        if (permissions != null && !permissions.allows(action, resource, context)) {
            transport.denials.add(new SimTransport.Denial(name, action, resource));
            throw SimAccount.error(
                    "UnauthorizedOperation", name + " is not authorized to perform " + action + " on " + resource);
        }
    }

    /** Like {@link #authorize}, for a request with no condition key but the table's partition. */
    void authorizeOnce(String action, String resource, @Nullable String partition) {
        Set<String> known = allowed.computeIfAbsent(action, first -> new HashSet<>());
        String target = partition == null ? resource : partition;
        if (!known.contains(target)) {
            authorize(
                    action,
                    resource,
                    partition == null ? Map.of() : Map.of("dynamodb:LeadingKeys", List.of(partition)));
            known.add(target);
        }
    }

    private Http server(Http.Request request) {
        for (Map.Entry<String, Http> server : transport.servers.entrySet()) {
            if (request.uri().toString().startsWith(server.getKey())) {
                return server.getValue();
            }
        }
        throw new NotModelled("the server of " + request);
    }

    private <T> T attempt(String action, Supplier<T> effect) {
        FaultInjector faults = permissions == null ? FaultInjector.NONE : transport.faults;
        Duration stall = faults.stall(action);
        // A stalled caller resumes only after those that began during its stall, so stalls must not pile up without
        // end.
        if (!stall.isZero() && transport.stalled < MOST_STALLED) {
            transport.stalled++;
            Instant due = cloud.now().plus(stall);
            try {
                cloud.clock.run(stall);
            } finally {
                transport.stalled--;
            }
            if (faults.countsOnlyOwnStalls(name) && !deadline.equals(Instant.MAX) && !deadline.equals(Instant.MIN)) {
                deadline = deadline.plus(Duration.between(due, cloud.now()));
            }
        }
        FaultInjector.Fault fault = faults.onCall(action);
        if (fault == FaultInjector.Fault.CRASH_BEFORE || !cloud.now().isBefore(deadline)) {
            throw crash();
        }
        transport.calls.merge(action, 1L, Long::sum);
        TokenBucket bucket = transport.bucket(action);
        if (fault == FaultInjector.Fault.THROTTLED) {
            bucket.empty(cloud.now());
        }
        if (!bucket.take(cloud.now())) {
            transport.throttled++;
            throw action.startsWith("ssm:")
                    ? SimAccount.error("ThrottlingException", "Rate exceeded")
                    : SimAccount.error("RequestLimitExceeded", "Request limit exceeded.");
        }
        Optional<String> outage = faults.outage(action);
        if (outage.isPresent()) {
            throw SimAccount.error(outage.get(), action + " was refused");
        }
        if (fault == FaultInjector.Fault.SERVER_ERROR) {
            throw SimAccount.error("InternalError", "An internal error has occurred");
        }
        T reply = effect.get();
        if (fault == FaultInjector.Fault.CRASH_AFTER) {
            throw crash();
        }
        if (fault == FaultInjector.Fault.LOST_REPLY) {
            throw SdkClientException.builder()
                    .writableStackTrace(false)
                    .message("Read timed out")
                    .build();
        }
        return reply;
    }

    /** A dead process runs no {@code finally} block, so no later call of this invocation goes out. */
    private FunctionCrash crash() {
        deadline = Instant.MIN;
        return new FunctionCrash(name + " timed out or crashed");
    }
}

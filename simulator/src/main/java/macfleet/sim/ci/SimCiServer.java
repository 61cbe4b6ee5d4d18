package macfleet.sim.ci;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import macfleet.Json;
import macfleet.Lists;
import macfleet.ci.Http;
import macfleet.model.CiJob;
import macfleet.sim.cloud.NotModelled;
import macfleet.sim.cloud.SimAccount;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** What every simulated CI system has: one connection's jobs, and the state of its API. */
public abstract class SimCiServer implements Http {
    /** Whether every call is answered with 503. */
    public boolean down;

    /** Until when every call is refused for its rate, as if someone else had used up the limit. */
    public Instant rateLimitedUntil = Instant.MIN;

    /** Calls by method and route. */
    public final Map<String, Long> calls = new TreeMap<>();

    /** Every secret that it has issued or accepts. */
    public final List<String> secrets = new ArrayList<>();

    /** The calls that it refused because the caller had itself used up a rate limit. */
    public int overLimit;

    public final SimAccount cloud;
    final List<SimCiSystem> pools = new ArrayList<>();
    public final Map<Long, SimJob> jobs = new HashMap<>();
    public final Map<Long, SimJob> open = new LinkedHashMap<>();

    private final List<Route> routes = new ArrayList<>();
    private long ids;

    /** A request that has matched a route. {@code path} has the route's variables. */
    public record Call(String route, Request request, List<String> path, Map<String, String> query) {
        public String bearer() {
            for (Map.Entry<String, String> header : request.headers().entrySet()) {
                if (header.getKey().equalsIgnoreCase("Authorization")) {
                    return StringUtils.substringAfter(header.getValue(), " ");
                }
            }
            return "";
        }

        public JsonNode body(String... modelled) {
            JsonNode body = Json.read(request.body(), JsonNode.class);
            body.fieldNames().forEachRemaining(field -> {
                if (!List.of(modelled).contains(field)) {
                    throw new NotModelled(field + " in " + request);
                }
            });
            return body;
        }

        public int number(String parameter, int otherwise) {
            return query.containsKey(parameter) ? NumberUtils.toInt(query.get(parameter), otherwise) : otherwise;
        }
    }

    private record Route(
            String name,
            String method,
            List<String> segments,
            List<String> parameters,
            Function<Call, Response> answer) {
        /** The values of the route's variables; null if the path is another route's. */
        @Nullable
        List<String> match(String[] path) {
            if (path.length != segments.size()) {
                return null;
            }
            List<String> variables = new ArrayList<>();
            for (int index = 0; index < path.length; index++) {
                if (segments.get(index).equals("*") && !path[index].isEmpty()) {
                    variables.add(path[index]);
                } else if (!segments.get(index).equals(path[index])) {
                    return null;
                }
            }
            return variables;
        }
    }

    protected SimCiServer(SimAccount cloud) {
        this.cloud = cloud;
    }

    /** Called after each change of a job's status. */
    protected abstract void announce(SimJob job);

    /** Whether a runner of a pool that the job {@link SimConnector#routes} to could be given it. One outside a VM has every label of its pool. */
    protected boolean matches(SimJob job, SimRunner runner, boolean inVm) {
        return !inVm || Lists.allMatch(job.labels, label -> runner.labels.contains(label.toLowerCase(Locale.ROOT)));
    }

    /** The runner that an agent's {@code run} reply connects as; null if the CI system refuses the credential. */
    protected abstract @Nullable SimRunner connect(Map<String, String> reply);

    /** Connects a runner that {@link SimRunner#waitsForJob} with a {@code job} reply. False if its token is refused. */
    protected boolean register(SimRunner runner, Map<String, String> reply) {
        throw new NotModelled("a job's token");
    }

    /** The runner's process has ended. */
    protected abstract void disconnect(SimRunner runner);

    /** Drops an idle runner from the API's lists, without telling its process. */
    protected abstract void forget(SimRunner runner);

    /** The answer to a call that is not authenticated or is over a rate limit; null if it may go on. */
    protected abstract @Nullable Response refusal(Call call);

    @Override
    public final Response send(Request request) {
        String[] path = request.uri().getPath().split("/", -1);
        for (Route route : routes) {
            List<String> variables = route.method.equals(request.method()) ? route.match(path) : null;
            if (variables != null) {
                Map<String, String> query = query(request);
                if (!route.parameters.containsAll(query.keySet())) {
                    throw new NotModelled("the parameters of " + request);
                }
                calls.merge(route.name, 1L, Long::sum);
                if (unavailable()) {
                    return error(503, "Service Unavailable");
                }
                Call call = new Call(route.name, request, variables, query);
                Response refusal = refusal(call);
                return refusal != null ? refusal : route.answer.apply(call);
            }
        }
        throw new NotModelled(request.toString());
    }

    /** The job's id as the API gives it. */
    public String idOf(SimJob job) {
        return Long.toString(job.id);
    }

    public long calls() {
        return calls.values().stream().mapToLong(Long::longValue).sum();
    }

    public void approve(SimJob job) {
        job.queuedAt = cloud.now();
        change(job, CiJob.Status.QUEUED);
        if (!job.held) {
            offerToRunners(job);
        }
    }

    /** Lets a {@link SimJob#held} job go to a runner. Its status stays the same, so no event is sent. */
    public void release(SimJob job) {
        boolean wasHeld = job.held;
        job.held = false;
        if (wasHeld && job.status == CiJob.Status.QUEUED) {
            offerToRunners(job);
        }
    }

    public void cancel(SimJob job) {
        if (job.status != CiJob.Status.COMPLETED) {
            job.queues.forEach(pool -> pool.dequeue(job));
            finish(job, SimJob.Ending.CANCELLED);
            if (job.interrupt != null) {
                job.interrupt.run();
            }
        }
    }

    void submit(SimJob job) {
        job.id = newId();
        job.queuedAt = cloud.now();
        jobs.put(job.id, job);
        open.put(job.id, job);
        if (job.needsApproval) {
            change(job, CiJob.Status.WAITING);
        } else {
            approve(job);
        }
    }

    void start(SimJob job, SimRunner runner) {
        job.startedAt = cloud.now();
        job.runner = runner;
        runner.job = job;
        change(job, CiJob.Status.RUNNING);
    }

    void finish(SimJob job, SimJob.Ending ending) {
        if (open.remove(job.id) != null) {
            job.finishedAt = cloud.now();
            job.ending = ending;
            change(job, CiJob.Status.COMPLETED);
            job.afterEnd.run();
        }
    }

    /** Whether a queued job would be given to a runner that asked for it. */
    public boolean available(SimJob job) {
        return job.status == CiJob.Status.QUEUED && !job.held && !Lists.anyMatch(pools, SimCiSystem::jobsAreHeld);
    }

    boolean unavailable() {
        return down || during(Incident.Kind.NO_METRICS);
    }

    public boolean during(Incident.Kind kind) {
        return Lists.anyMatch(pools, pool -> pool.incidents.has(kind));
    }

    /** Whether news of jobs fails to get through, though the rest of the API may work. */
    public boolean silent() {
        return Lists.anyMatch(pools, pool -> !pool.publishing)
                || during(Incident.Kind.FROZEN_METRICS)
                || during(Incident.Kind.NO_METRICS)
                || (open.isEmpty() && during(Incident.Kind.ZEROS_OMITTED));
    }

    public long newId() {
        return ++ids;
    }

    public String newSecret(String prefix) {
        String secret = prefix + HexFormat.of().toHexDigits(newId());
        secrets.add(secret);
        return secret;
    }

    /** {@code name} is a method and a path, in which each {@code *} is a variable. */
    public final void route(String base, String name, Function<Call, Response> answer, String... parameters) {
        String[] segments = (base + StringUtils.substringAfter(name, " ")).split("/", -1);
        routes.add(new Route(
                name, StringUtils.substringBefore(name, " "), List.of(segments), List.of(parameters), answer));
    }

    public static Response answer(int status, Object body) {
        return new Response(status, Map.of(), Json.write(body));
    }

    public static Response error(int status, String message) {
        return answer(status, Map.of("message", message));
    }

    public static @Nullable String time(@Nullable Instant time) {
        return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private void offerToRunners(SimJob job) {
        Lists.filter(pools, pool -> pool.connector().routes(job)).forEach(job.queues::add);
        List.copyOf(job.queues).forEach(pool -> pool.enqueue(job));
    }

    private void change(SimJob job, CiJob.Status status) {
        job.status = status;
        announce(job);
    }

    /** The values of a repeated parameter are joined by commas. */
    private static Map<String, String> query(Request request) {
        Map<String, String> query = new HashMap<>();
        for (String pair : StringUtils.split(requireNonNullElse(request.uri().getQuery(), ""), '&')) {
            query.merge(
                    StringUtils.substringBefore(pair, "="),
                    StringUtils.substringAfter(pair, "="),
                    (first, second) -> first + "," + second);
        }
        return query;
    }
}

package macfleet.plan.agent;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import macfleet.Lists;
import macfleet.config.ConnectorSettings;
import macfleet.config.VmSettings;
import macfleet.model.CiJob;
import macfleet.state.runner.HeldJobs;

/**
 * Tells the queued jobs that the CI system holds back from those that need a machine.
 *
 * <p>A job that stays queued beside an idle runner may be held, or the CI system may have dropped that runner. So the runner is replaced
 * first, and the job counts as held only once a runner that is younger than the job has passed it over too.
 */
final class HeldJobFinder {
    /** A CI system gives a job to an idle runner within seconds. */
    private static final Duration SUSPECT_AFTER = Duration.ofSeconds(30);

    /** By then a new runner has connected, and has been given any job that it can have. */
    private static final Duration TAKES_A_JOB_WITHIN = Duration.ofMinutes(1);

    /** The jobs of one matrix are queued within this long of each other. */
    private static final Duration QUEUED_TOGETHER = Duration.ofMinutes(1);

    /**
     * For held jobs that take turns, as with {@code max-parallel}: after this long with no idle runner, one held job
     * counts as demand, which tests whether the CI system now lets more run.
     */
    private static final Duration TRY_ONE_MORE_AFTER = Duration.ofMinutes(30);

    /**
     * The same test, for held jobs of which none has run. The CI system may have released a held job while an ordinary
     * job occupies the runner that was kept free.
     */
    private static final Duration TRY_ONE_AFTER = Duration.ofHours(2);

    /**
     * The most idle runners with the same settings that one pass replaces, to stay within the CI system's rate limit.
     */
    private static final int MOST_RENEWALS = 5;

    /**
     * The most held job ids to store, to stay under DynamoDB's 400 KB. Further held jobs are found again by each pass
     * that has an idle runner.
     */
    private static final int MOST_REMEMBERED = 5_000;

    /**
     * A pool's queued jobs, in two lists.
     *
     * @param idleRunner whether a job of {@code runnable} waits beside an idle runner, so that another machine would not help
     * @param renew the machines whose idle runners should be replaced
     */
    record Result(List<CiJob> runnable, List<CiJob> held, boolean idleRunner, Set<String> renew, HeldJobs remember) {}

    private final List<CiJob> queued;
    private final List<CiJob> running;
    private final PoolSlots slots;
    private final Instant now;

    HeldJobFinder(List<CiJob> queued, List<CiJob> running, PoolSlots slots) {
        this.queued = queued;
        this.running = running;
        this.slots = slots;
        this.now = slots.now();
    }

    Result find(HeldJobs before) {
        if (queued.isEmpty()) {
            return new Result(List.of(), List.of(), false, Set.of(), HeldJobs.NONE);
        }
        Set<CiJob> passedOver = passedOver();
        List<CiJob> held = Lists.filter(queued, job -> before.ids().contains(job.id()) || passedOver.contains(job));
        int allowed = runningLike(held);
        boolean slotIsFree = Lists.anyMatch(slots.all(), slot -> slot.state() == RunnerSlot.State.IDLE);
        if (held.isEmpty() || (allowed > before.allowed() && !slotIsFree)) {
            // More of these jobs run than the CI system allowed before, and no runner is idle, so they are no longer
            // held.
            return result(List.of(), HeldJobs.NONE);
        }
        Set<String> ids = held.stream().limit(MOST_REMEMBERED).map(CiJob::id).collect(toCollection(TreeSet::new));
        HeldJobs next = passedOver.isEmpty()
                ? new HeldJobs(ids, before.allowed(), before.passedOverAt())
                : new HeldJobs(ids, allowed, now);
        boolean tryOneMore = !now.isBefore(next.passedOverAt().plus(allowed > 0 ? TRY_ONE_MORE_AFTER : TRY_ONE_AFTER));
        return result(held.subList(tryOneMore ? 1 : 0, held.size()), next);
    }

    private Result result(List<CiJob> held, HeldJobs remember) {
        Set<CiJob> heldSet = new HashSet<>(held);
        List<CiJob> runnable = Lists.filter(queued, job -> !heldSet.contains(job));
        Map<ConnectorSettings, List<RunnerSlot>> idle = slots.all().stream()
                .filter(slot -> slot.idleRunner().isPresent()
                        || (slot.renewing() && slot.report().runner() != null))
                .collect(groupingBy(
                        slot -> requireNonNull(slot.report().runner()).settings()));
        Set<String> renew = new TreeSet<>();
        boolean idleRunner = false;
        for (Map.Entry<ConnectorSettings, List<RunnerSlot>> alike : idle.entrySet()) {
            List<CiJob> beside = runnable.stream()
                    .filter(alike.getKey()::canRun)
                    .limit(MOST_RENEWALS)
                    .toList();
            idleRunner |= !beside.isEmpty();
            renew.addAll(toRenew(
                    alike.getValue(),
                    Lists.filter(beside, job -> !now.isBefore(job.queuedAt().plus(SUSPECT_AFTER)))));
        }
        return new Result(runnable, held, idleRunner, renew, remember);
    }

    /**
     * The machines whose idle runners to replace. Each job that may be held needs one new runner to test it. Runners
     * that are younger than the jobs, or are already being replaced, count toward that number.
     */
    private static List<String> toRenew(List<RunnerSlot> idle, List<CiJob> suspects) {
        if (suspects.isEmpty()) {
            return List.of();
        }
        List<RunnerSlot> old = Lists.filter(
                idle,
                slot -> slot.idleRunner()
                        .filter(runner -> !slot.access().renews(runner)
                                && runner.issuedAt().isBefore(suspects.get(0).queuedAt()))
                        .isPresent());
        return old.stream()
                .limit(Math.max(0, suspects.size() - (idle.size() - old.size())))
                .map(RunnerSlot::machineId)
                .toList();
    }

    private Set<CiJob> passedOver() {
        Map<ConnectorSettings, Instant> youngest = new HashMap<>();
        for (RunnerSlot slot : slots.all()) {
            slot.idleRunner()
                    .filter(runner -> !now.isBefore(runner.issuedAt()
                            .plus(TAKES_A_JOB_WITHIN)
                            .plus(slot.report().slot() == null ? Duration.ZERO : VmSettings.BOOT)))
                    .ifPresent(runner ->
                            youngest.merge(runner.settings(), runner.issuedAt(), BinaryOperator.maxBy(naturalOrder())));
        }
        return queued.stream()
                .filter(job -> Lists.anyMatch(
                        youngest.entrySet(),
                        runner -> !runner.getValue().isBefore(job.queuedAt())
                                && runner.getKey().canRun(job)))
                .collect(toSet());
    }

    /**
     * How many jobs like the held ones are running: from the same repositories, queued no later, and started since.
     * This estimates a limit such as {@code max-parallel}.
     */
    private int runningLike(List<CiJob> held) {
        if (held.isEmpty()) {
            return 0;
        }
        Set<String> projects = held.stream().map(CiJob::project).collect(toSet());
        Instant newest = held.get(held.size() - 1).queuedAt();
        return (int) running.stream()
                .filter(job ->
                        projects.contains(job.project()) && !job.queuedAt().isAfter(newest))
                .filter(job -> job.startedAt() == null
                        || job.startedAt().isAfter(held.get(0).queuedAt().minus(QUEUED_TOGETHER)))
                .count();
    }
}

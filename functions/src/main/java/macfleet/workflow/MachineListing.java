package macfleet.workflow;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import macfleet.aws.Ec2Inventory;
import macfleet.config.PoolSettings;
import macfleet.model.Machine;
import macfleet.model.Tags;
import macfleet.state.MachineRecord;
import macfleet.state.PoolState;
import macfleet.store.Deployment;
import macfleet.store.StackState;
import org.jspecify.annotations.Nullable;

/**
 * Lists a stack's machines. EC2 lists a terminated instance for about an hour, which for a busy pool of one-job machines makes ten
 * times as many as are running. Such a pool's machines are therefore left out once its state has recorded their end.
 */
final class MachineListing {
    /** With fewer ended one-job machines than this, it is cheaper to list everything in one call. */
    private static final int MANY_ENDED = 200;

    private MachineListing() {}

    /** By pool, for the pool {@code only}, or for all if that is null. */
    static Map<String, List<Machine>> byPool(
            Ec2Inventory ec2, String stackName, StackState stack, @Nullable String only) {
        Deployment deployment = requireNonNull(stack.deployment());
        Map<String, PoolState> states = new HashMap<>();
        stack.states().forEach((pool, state) -> {
            if (only == null || pool.equals(only)) {
                states.put(pool, state.value());
            }
        });
        Set<String> ended = new HashSet<>();
        states.forEach((pool, state) -> {
            if (deployment.pool(pool).filter(PoolSettings::oneJob).isPresent()) {
                state.machines().byId().forEach((id, record) -> {
                    if (endedNormally(record)) {
                        ended.add(id);
                    }
                });
            }
        });

        String owner = Tags.owner(stackName, only == null ? "*" : only);
        List<Machine> machines;
        if (ended.size() < MANY_ENDED) {
            machines = ec2.machines(owner);
        } else {
            machines = new ArrayList<>(ec2.unterminatedMachines(owner));
            Set<String> missing = new TreeSet<>();
            states.values().forEach(state -> {
                missing.addAll(state.machines().byId().keySet());
                state.purchases()
                        .all()
                        .forEach(purchase -> missing.addAll(purchase.made().keySet()));
            });
            missing.removeIf(id -> ended.contains(id) || !id.startsWith("i-"));
            machines.forEach(machine -> missing.remove(machine.id()));
            machines.addAll(ec2.machines(List.copyOf(missing)));
        }

        Map<String, List<Machine>> byPool = new HashMap<>();
        for (Machine machine : machines) {
            Tags.pool(stackName, machine.owner())
                    .filter(pool -> only == null || pool.equals(only))
                    .ifPresent(pool -> byPool.computeIfAbsent(pool, name -> new ArrayList<>())
                            .add(machine));
        }
        return byPool;
    }

    /** A machine that failed to come up is still listed, since the alert needs EC2's state reason. */
    private static boolean endedNormally(MachineRecord record) {
        return record.endedAt() != null && record.boot() != MachineRecord.Boot.FAILED;
    }
}

package macfleet.workflow.steps;

import java.util.List;
import macfleet.BadInput;
import macfleet.aws.Ec2Inventory;
import macfleet.config.PoolSettings;
import macfleet.config.Suggestion;
import macfleet.model.Tags;
import macfleet.state.ManualOverride;
import macfleet.store.Deployment;
import macfleet.workflow.ManualInput;
import macfleet.workflow.Services;

/** An execution's first step: checks the input, stores a request, and names the pools to reconcile. */
public final class AcceptStep {
    private AcceptStep() {}

    /** The request is stored here, outside the pool's lock, so that it holds even if the pool is busy. */
    public static List<String> run(Services services, ManualInput input) {
        Deployment deployment = services.table()
                .deployment()
                .orElseThrow(
                        () -> new BadInput("the stack has no config: it is still being deployed, or is being deleted"));
        String pool = input.pool();
        if (pool == null) {
            return deployment.names();
        }
        if (deployment.pool(pool).isEmpty() && !leftOver(services, pool)) {
            throw new BadInput("there is no pool \"" + pool + "\"; "
                    + Suggestion.closest(pool, deployment.names())
                            .map(near -> "did you mean \"" + near + "\"?")
                            .orElse("the pools are " + deployment.names()));
        }
        // A request that was stored while the pool observes would take effect by surprise later.
        boolean ignored = input.request() != null
                && input.request().mode() != ManualOverride.Mode.FOLLOW_DEMAND
                && deployment.pool(pool).filter(PoolSettings::observe).isPresent();
        if (input.request() != null && !input.dryRun() && !ignored) {
            services.table().saveRequest(pool, input.request());
        }
        return List.of(pool);
    }

    /** A pool that is not in the config can still hold resources, and must accept requests to release them. */
    private static boolean leftOver(Services services, String pool) {
        Ec2Inventory inventory = new Ec2Inventory(services.ec2());
        String owner = Tags.owner(services.stack(), pool);
        return services.table().state(pool).isPresent()
                || inventory.hosts().stream().anyMatch(host -> owner.equals(host.owner()))
                || inventory.machines(owner).stream().anyMatch(machine -> owner.equals(machine.owner()));
    }
}

package macfleet.store;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import macfleet.cost.AwsPrices;
import macfleet.state.ManualOverride;
import macfleet.state.ManualRequest;
import macfleet.state.PoolState;

/** The state table's items, typed. The keys and the JSON under them are a stored format. */
public final class StateTable {
    /** Only the deploy function may write it. */
    public static final String CONFIG_PARTITION = "config";

    /** What every pass needs shares a prefix, so that one query reads it. */
    private static final String LIVE = "live/";

    private static final String DEPLOYMENT = LIVE + "deployment";
    private static final String STATE = LIVE + "state/";

    /** The deployment's key is its prefix alone. */
    private static final String ONLY = "";

    private final StateStore store;
    private final JsonItems<Deployment> deployments;

    /**
     * The copy of the config that releases without the {@code config} partition use, and find after a rollback. Every
     * step can write this copy, so it is read only while the {@code config} partition is empty.
     */
    private final JsonItems<Deployment> deploymentCopies;

    private final JsonItems<PoolState> states;
    private final JsonItems<ManualOverride> requests;
    private final JsonItems<StoredModel> models;
    private final JsonItems<AwsPrices> prices;
    private final JsonItems<Instant> interruptions;
    private final JsonItems<StoredHistory> histories;
    private final JsonItems<DecisionLog> journals;
    private final JsonItems<PlanFailure> failures;

    public StateTable(StateStore store, StateStore config) {
        this.store = store;
        deployments = new JsonItems<>(config, DEPLOYMENT, Deployment.class);
        deploymentCopies = new JsonItems<>(store, DEPLOYMENT, Deployment.class);
        states = new JsonItems<>(store, STATE, PoolState.class);
        requests = new JsonItems<>(store, LIVE + "request/", ManualOverride.class);
        models = new JsonItems<>(store, LIVE + "learned/", StoredModel.class);
        prices = new JsonItems<>(store, LIVE + "prices/", AwsPrices.class);
        interruptions = new JsonItems<>(store, LIVE + "interruption/", Instant.class);
        histories = new JsonItems<>(store, "history/", StoredHistory.class);
        journals = new JsonItems<>(store, "journal/", DecisionLog.class);
        failures = new JsonItems<>(store, "failure/", PlanFailure.class);
    }

    public StackState live() {
        Deployment deployment = deployment().orElse(null);
        Map<String, Versioned<PoolState>> stateByPool = new HashMap<>();
        Map<String, ManualOverride> requestByPool = new HashMap<>();
        Map<String, StoredModel> modelByPool = new HashMap<>();
        Map<String, AwsPrices> pricesByPool = new HashMap<>();
        Map<String, Instant> warnedAt = new HashMap<>();
        Map<String, UnreadableItem> unreadable = new HashMap<>();
        for (StateStore.Item item : store.list(LIVE)) {
            String name = item.key().substring(item.key().indexOf('/', LIVE.length()) + 1);
            if (models.includes(item)) {
                models.ifReadable(item).ifPresent(model -> modelByPool.put(name, model));
            } else if (prices.includes(item)) {
                prices.ifReadable(item).ifPresent(read -> pricesByPool.put(name, read));
            } else if (interruptions.includes(item)) {
                warnedAt.put(name, interruptions.ifReadable(item).orElse(Instant.EPOCH));
            } else {
                try {
                    if (states.includes(item)) {
                        stateByPool.put(name, states.parse(item));
                    } else if (requests.includes(item)) {
                        requestByPool.put(name, requests.parse(item).value());
                    }
                } catch (UnreadableItem e) {
                    unreadable.put(name, e);
                }
            }
        }
        return new StackState(deployment, stateByPool, requestByPool, modelByPool, pricesByPool, warnedAt, unreadable);
    }

    public Optional<Deployment> deployment() {
        return deployments
                .getOrThrow(ONLY)
                .or(() -> deploymentCopies.getOrThrow(ONLY))
                .map(Versioned::value);
    }

    public void saveDeployment(Deployment deployment) {
        deployments.update(ONLY, before -> deployment);
        deploymentCopies.update(ONLY, before -> deployment);
    }

    public void deleteDeployment() {
        deploymentCopies.delete(ONLY);
        deployments.delete(ONLY);
    }

    /**
     * Deletes the config that an earlier, rolled-back upgrade stored. The older release may have deployed newer configs
     * since.
     */
    public void resetConfigPartition() {
        deployments.delete(ONLY);
    }

    public Optional<Versioned<PoolState>> state(String pool) {
        return states.getOrThrow(pool);
    }

    /** Tells whether it was written: it is not if someone else has written since {@code version} was read. */
    public boolean saveState(String pool, long version, PoolState state) {
        return states.write(pool, version, state);
    }

    public ManualOverride request(String pool) {
        return requests.get(pool).orElse(ManualOverride.NONE);
    }

    /** Tells whether the request changed anything. */
    public boolean saveRequest(String pool, ManualRequest request) {
        return requests.update(pool, before -> request.applyTo(before.orElse(ManualOverride.NONE)));
    }

    public Optional<StoredHistory> history(String pool) {
        return histories.get(pool);
    }

    public void saveHistory(String pool, StoredHistory history) {
        histories.update(pool, before -> history);
    }

    public void saveModel(String pool, StoredModel model) {
        models.update(pool, before -> model);
    }

    public void savePrices(String pool, AwsPrices read) {
        prices.update(pool, before -> read);
    }

    /** By pool, with one query. */
    public Map<String, DecisionLog> journals() {
        return journals.all();
    }

    public void logDecisions(String pool, List<DecisionLog.Entry> entries) {
        journals.update(pool, before -> before.orElse(DecisionLog.EMPTY).plus(entries));
    }

    public Optional<PlanFailure> planFailure(String pool) {
        return failures.get(pool);
    }

    public void savePlanFailure(String pool, PlanFailure failure) {
        failures.update(pool, before -> failure);
    }

    public void saveInterruption(String machineId, Instant time) {
        interruptions.write(machineId, StateStore.ABSENT, time);
    }

    public boolean hasInterruption(String machineId) {
        return interruptions.get(machineId).isPresent();
    }

    public void deleteInterruption(String machineId) {
        interruptions.delete(machineId);
    }

    /** Deletes a pool's items. The state goes last, so that a later pass finishes a deletion that fails, and only if it is still at {@code version}. */
    public void forget(String pool, long version) {
        Stream.of(requests, models, prices, histories, journals, failures).forEach(items -> items.delete(pool));
        store.delete(STATE + pool, version);
    }
}

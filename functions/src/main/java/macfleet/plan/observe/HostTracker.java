package macfleet.plan.observe;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import macfleet.model.Host;
import macfleet.state.HostRecord;
import macfleet.state.PoolState;
import macfleet.state.Purchase;

/** Brings the stored records of a pool's hosts up to date with a snapshot. */
final class HostTracker {
    private HostTracker() {}

    static PoolState update(PoolState state, GroupHosts group, Snapshot snapshot) {
        Instant now = snapshot.now();
        Map<String, HostRecord> records = new HashMap<>();
        for (Host host : listed(group, snapshot)) {
            HostRecord record = state.hosts().get(host.id());
            // A host that has the pool's tag long after it was handed back has been tagged again by a user.
            if (record == null
                    || (record.goneAt() != null
                            && host.owner() != null
                            && snapshot.past(record.goneAt(), Purchase.SETTLES_IN))) {
                record = HostRecord.of(now);
            }
            if (record.goneAt() == null) {
                records.put(host.id(), record.listed(host.billed(), now));
            }
        }
        state.hosts().forEach((id, record) -> {
            if (!records.containsKey(id)
                    && !snapshot.past(requireNonNullElse(record.unlistedSince(), now), Purchase.SETTLES_IN)) {
                records.put(id, record.unlisted(now));
            }
        });
        return state.withHosts(records)
                .with(state.purchases()
                        .keepUnconfirmed(launch -> group.launchesWithHost().contains(launch) || !launch.settled(now)));
    }

    static List<Host> listed(GroupHosts group, Snapshot snapshot) {
        List<Host> hosts = new ArrayList<>(snapshot.hosts());
        hosts.addAll(group.landedOn());
        return hosts;
    }
}

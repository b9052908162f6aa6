package io.alluvium.internal.table;

import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.deltalog.Transaction;
import io.alluvium.internal.deltalog.versions.LogState;
import io.alluvium.internal.table.settings.TransactionRetention;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Spells a commit as the entry that follows a version. */
final class NextEntry {
    private static final String OWN_TRANSACTIONS = "alluvium.";

    private NextEntry() {}

    /** Null if the commit changes nothing. */
    static @Nullable LogEntry of(TableSnapshot snapshot, Commit commit) {
        LogState state = snapshot.state();
        MetadataChange change = MetadataChange.of(snapshot, commit);
        long now = snapshot.table().clock().millis();
        Map<String, Long> due = dueForRenewal(state, change.metadata().properties(), now);
        boolean creates = snapshot.version() < 0;
        boolean newProtocol = creates || !change.protocol().equals(snapshot.protocol());
        boolean newMetadata = creates || !change.metadata().equals(state.metadata());
        boolean newFiles = !commit.added.isEmpty() || !commit.removed.isEmpty();
        boolean newTransactions = !snapshot.transactions().entrySet().containsAll(commit.transactions.entrySet())
                || (commit.renewal && !due.isEmpty());
        // Only a restore gets this far in a broken log, which it mends.
        if (!newProtocol
                && !newMetadata
                && !newFiles
                && !newTransactions
                && state.overwritten().isEmpty()) {
            return null;
        }
        Map<String, Long> set = new LinkedHashMap<>(LoadIds.corrections(snapshot));
        set.putAll(commit.transactions);
        due.keySet().removeIf(set::containsKey);
        Map<String, Transaction> transactions = new LinkedHashMap<>();
        set.forEach((id, version) -> transactions.put(id, new Transaction(version, now)));
        due.forEach((id, version) -> transactions.put(id, new Transaction(version, now)));
        CommitInfo info = new CommitInfo(
                UUID.randomUUID().toString(),
                state.lastCommit().id(),
                Instant.ofEpochMilli(now),
                !commit.operation.isEmpty() ? commit.operation : creates ? "CREATE TABLE" : "SET TBLPROPERTIES",
                commit.parameters,
                metrics(commit),
                CommitInfo.OWN_ENGINE,
                isBlindAppend(snapshot, commit),
                due.keySet());
        return new LogEntry(
                snapshot.version() + 1,
                info,
                newProtocol ? change.protocol() : null,
                newMetadata ? change.metadata() : null,
                transactions,
                commit.added,
                commit.removed.stream().map(file -> new Tombstone(file, now)).toList(),
                commit.changeFiles,
                commit.dataChange);
    }

    /**
     * Our transactions that have no date, or are halfway to their expiry. A quiet partition's offset is as true as a
     * busy one's, so any commit renews them.
     */
    static Map<String, Long> dueForRenewal(LogState state, Map<String, String> properties, long now) {
        long oldest = TransactionRetention.of(properties)
                .map(retention -> now - retention.toMillis() / 2)
                .orElse(Long.MIN_VALUE);
        Map<String, Long> due = new TreeMap<>();
        state.transactions().forEach((id, transaction) -> {
            Long updated = transaction.lastUpdated();
            if ((updated == null || updated < oldest) && id.startsWith(OWN_TRANSACTIONS)) {
                due.put(id, transaction.version());
            }
        });
        return due;
    }

    /** An upsert or an overwrite has looked at the table's rows, even if it found none to replace. */
    private static boolean isBlindAppend(TableSnapshot snapshot, Commit commit) {
        return commit.removed.isEmpty()
                && commit.restored == null
                && !commit.parameters.containsKey("predicate")
                && (commit.added.isEmpty() || snapshot.primaryKey().isEmpty());
    }

    private static Map<String, String> metrics(Commit commit) {
        Map<String, String> metrics = new LinkedHashMap<>();
        count(metrics, "Added", commit.added);
        count(metrics, "Removed", commit.removed);
        commit.metrics.forEach((name, value) -> metrics.put(name, value.toString()));
        return metrics;
    }

    private static void count(Map<String, String> metrics, String verb, List<DataFile> files) {
        if (!files.isEmpty()) {
            long bytes = files.stream().mapToLong(DataFile::size).sum();
            metrics.put("num" + verb + "Files", Integer.toString(files.size()));
            metrics.put("num" + verb + "Rows", Long.toString(CommitChecks.liveRows(files)));
            metrics.put("num" + verb + "Bytes", Long.toString(bytes));
        }
    }
}

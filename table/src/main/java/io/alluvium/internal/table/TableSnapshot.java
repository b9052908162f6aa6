package io.alluvium.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.deltalog.Protocol;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.deltalog.Transaction;
import io.alluvium.internal.deltalog.features.Features;
import io.alluvium.internal.deltalog.features.TableFeature;
import io.alluvium.internal.deltalog.versions.BytesWritten;
import io.alluvium.internal.deltalog.versions.LogState;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.settings.ChangeAges;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.settings.TransactionRetention;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of a table. It never changes. */
public final class TableSnapshot {
    private static final int RECENT_COMMITS = 1000;

    private final Table table;
    private final LogState state;
    private final Supplier<Map<String, String>> properties;
    private final Supplier<List<Tombstone>> tombstones;
    private final Supplier<Partitioning> partitioning;
    private final Supplier<PrimaryKey> primaryKey;
    private final Supplier<Settings> settings;

    public TableSnapshot(Table table, LogState state) {
        Features.checkReadable(table.location(), state.protocol(), state.metadata());
        this.table = table;
        this.state = state;
        tombstones = Suppliers.memoize(() -> table.unchecked(() -> table.log().tombstones(state)));
        properties = Suppliers.memoize(() -> ColumnNames.properties(LiquidColumns.shown(state)));
        // Writers ask for these with every batch.
        partitioning = Suppliers.memoize(() -> Partitioning.of(
                state.metadata().partitionColumns(),
                Partitioning.parse(EarlierReleases.declaredPartitioning(properties())),
                schema()));
        primaryKey = Suppliers.memoize(() -> PrimaryKey.of(properties()));
        settings = Suppliers.memoize(() -> new Settings(properties(), ChangeAges.of(transactions())));
    }

    public Table table() {
        return table;
    }

    /** -1 for the {@link Table#preview} of a table that does not exist yet. */
    public long version() {
        return state.version();
    }

    public Instant timestamp() {
        return state.timestamp();
    }

    /** Differs between a table and one that was later created in its place. */
    public String tableId() {
        return state.metadata().id();
    }

    /** With the partition columns, derived ones too. */
    public StructType schema() {
        return state.metadata().schema();
    }

    /** A schema that has grown from this one, with the ids that a commit on this version would give its new columns. */
    public StructType withIds(StructType grown) {
        return schema().hasIds()
                ? Features.COLUMN_MAPPING
                        .complete(state.metadata().withSchema(grown))
                        .schema()
                : grown;
    }

    /** Whether a writer that began on the other version still writes under the right names, types, ids and partitions. */
    public boolean hasLayoutOf(TableSnapshot other) {
        return other == this
                || (hasShapeOf(other)
                        && ((!schema().hasIds() && !other.schema().hasIds()) || schema().equals(other.schema())));
    }

    /** Whether no column has been altered between the two versions, and the partition columns are the same. */
    public boolean hasShapeOf(TableSnapshot other) {
        return state.metadata().partitionColumns().equals(other.state.metadata().partitionColumns())
                && columnHistory().equals(other.columnHistory());
    }

    /** The {@link ColumnHistory} as it is stored, which is empty until a column is altered. */
    public String columnHistory() {
        return state.metadata().properties().getOrDefault(ColumnHistory.PROPERTY, "");
    }

    /** The schema as the log spells it, with what other engines say of its fields. */
    public JsonNode schemaJson() {
        return state.metadata().schemaJson();
    }

    public Partitioning partitioning() {
        return partitioning.get();
    }

    /** The others that it has had, by the names that their columns had then. */
    public List<Partitioning> formerPartitionings() {
        return Partitioning.history(properties()).stream()
                .filter(former -> !former.equals(partitioning()))
                .toList();
    }

    public PrimaryKey primaryKey() {
        return primaryKey.get();
    }

    public ChangeMode changeMode() {
        return ChangeMode.of(properties());
    }

    public Settings settings() {
        return settings.get();
    }

    /** Those of ours that name columns have their present names. */
    public Map<String, String> properties() {
        return properties.get();
    }

    /** The SQL of each CHECK constraint, by name. */
    public Map<String, String> constraints() {
        return Features.CHECK_CONSTRAINTS.of(state.metadata());
    }

    public Protocol protocol() {
        return state.protocol();
    }

    /** Whether a deleted row is marked in a bitmap, rather than left out of a rewritten file. */
    public boolean usesDeletionVectors() {
        return uses(Features.DELETION_VECTORS);
    }

    public boolean uses(TableFeature feature) {
        return feature.isActive(protocol(), state.metadata());
    }

    /** The live files. */
    public List<DataFile> files() {
        return Lists.transform(state.files(), ColumnNames.naming(state.metadata())::apply);
    }

    /** The live file with this {@link DataFile#id}, with the deletion vector that it has now. */
    public Optional<DataFile> file(String id) {
        return state.file(id);
    }

    /** Whether the file is part of this version, with the same rows deleted. */
    public boolean isLive(DataFile file) {
        return file(file.id())
                .filter(live -> Objects.equals(live.deletionVector(), file.deletionVector()))
                .isPresent();
    }

    public long liveRows() {
        return files().stream().mapToLong(DataFile::liveRows).sum();
    }

    /** The size of the live files. */
    public long bytes() {
        return files().stream().mapToLong(DataFile::size).sum();
    }

    /**
     * The removals within {@code vacuum.retention} that the log's checkpoints have kept, and perhaps older ones. When
     * they are many, the first call reads the log again, and the snapshot then holds them all.
     */
    public List<Tombstone> tombstones() {
        return tombstones.get();
    }

    /** At least the number of {@link #tombstones}, and known without reading them. */
    public long removalCount() {
        return state.removalCount();
    }

    /** What all writers have added since this {@link Table} first read the log. */
    public BytesWritten bytesWritten() {
        return state.written();
    }

    /** The last commits up to this version, newest first. */
    public Stream<LogEntry> recentCommits() {
        return table.entries(version(), version() - RECENT_COMMITS + 1);
    }

    /** The version of every {@code txn}, by application id. */
    public Map<String, Long> transactions() {
        return Maps.transformValues(state.transactions(), Transaction::version);
    }

    /** Whether other engines may drop a {@code txn} that has not been written for a while. */
    public boolean transactionsExpire() {
        return TransactionRetention.of(properties()).isPresent();
    }

    /**
     * Refuses, by name, a feature that a writer would have to implement, and a log that has lost a commit. Every commit
     * checks this too.
     */
    public void checkWritable() {
        checkRestorable();
        checkUnbroken();
    }

    /** As {@link #checkWritable}, for the one commit that mends a log. */
    public void checkRestorable() {
        Features.checkWritable(table.location(), state.protocol(), state.metadata());
    }

    public void checkUnbroken() {
        state.overwritten().ifPresent(version -> {
            throw new AlluviumException(Problem.of(
                            "Cannot write to %s: another engine overwrote version %s after later versions had been built on"
                                    + " it, so rows may be missing or doubled.",
                            table.location(), version)
                    .remedy(CommitOverwrittenException.CURE)
                    .remedy(
                            "Go back to that version, from where ingest reads its messages again, and then repeat any other"
                                    + " change that came later: %s",
                            Command.of("restore", table.location(), Option.VERSION, version)));
        });
    }

    /** Refuses to go on if the table is append-only. Every commit that removes rows checks this too. */
    public void checkDeletable() {
        Features.APPEND_ONLY.checkDeletable(table.location(), state.metadata());
    }

    /** Whether a vacuum may delete this file, if no version names it. */
    public boolean isPastHorizon(String storagePath) {
        return FileNames.creationTime(storagePath).orElse(Long.MAX_VALUE)
                <= transactions().getOrDefault(Table.VACUUM_HORIZON, Long.MIN_VALUE);
    }

    /** Whether a vacuum or an erasure may have deleted what an earlier version needs. */
    public boolean isSweptSince(TableSnapshot earlier) {
        return !sweeps().equals(earlier.sweeps());
    }

    private Map<String, Long> sweeps() {
        return Maps.filterKeys(
                transactions(), id -> id.startsWith("alluvium.vacuum.") || id.startsWith("alluvium.erased."));
    }

    /** Whether files that were written for this version suit the other as well. */
    public boolean hasSameRules(TableSnapshot other) {
        return tableId().equals(other.tableId())
                && hasShapeOf(other)
                && schema().equals(other.schema())
                && properties().equals(other.properties())
                && Objects.equals(
                        transactions().get(Table.VACUUM_HORIZON),
                        other.transactions().get(Table.VACUUM_HORIZON));
    }

    public TableSnapshot withSettings(TableDefinition definition) {
        return new TableSnapshot(table, altered(definition.settingsFor(this), Map.of(), List.of(), null));
    }

    /** This version with the protocol, the metadata and the domains that such a commit would give it. */
    public LogState altered(
            Map<String, String> settings,
            Map<String, String> properties,
            List<StructType> schemas,
            @Nullable TableSnapshot restored) {
        Metadata shown = LiquidColumns.shown(state);
        TableSnapshot base =
                shown.equals(state.metadata()) ? this : new TableSnapshot(table, state.with(protocol(), shown));
        MetadataChange change = MetadataChange.of(base, settings, properties, schemas, restored);
        return LiquidColumns.store(state, change.protocol(), change.metadata(), restored);
    }

    public LogState state() {
        return state;
    }
}

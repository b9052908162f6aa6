package io.alluvium.internal.sink.library;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.deltalog.features.Features;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.sink.rows.RowFormat;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rows.RowChecks;
import io.alluvium.internal.table.settings.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The table that a sink writes to, and whether its rows suit that table.
 *
 * @param supplied the rows' columns, less those that are null only because a statement leaves them out
 */
record Destination(TableLocation location, TableDefinition definition, StructType supplied, boolean evolution)
        implements Serializable {
    /** Checks all that {@link #prepare} does, and changes nothing. */
    TableSnapshot preview(RowFormat<?> format) {
        TableSnapshot table = Table.open(location).preview(definition);
        table.checkWritable();
        Features.checkSchema(location, table.protocol(), Metadata.create(fit(table, format), List.of(), 0));
        if (supplied.names().stream().anyMatch(column -> findingColumns(table).noneMatch(column::equalsIgnoreCase))) {
            // Rows with nothing more may all be deletes, which only their writer can tell.
            checkUpserts(table);
        }
        return table;
    }

    /**
     * Creates the table, or gives it the settings and columns that it lacks. Columns come first, since a file whose
     * column another job then added with another type could never be committed. Every task may call it.
     */
    TableSnapshot prepare(RowFormat<?> format) {
        return Table.open(location)
                .commit(definition, table -> {
                    StructType grown = fit(table, format);
                    return table.version() < 0 || grown.equals(sourceSchema(table))
                            ? Commit.none()
                            : Commit.of("ADD COLUMNS").mergeSchema(grown);
                })
                .snapshot();
    }

    /** An upsert replaces the whole row, so it would wipe the stored value of a column that it says nothing of. */
    void checkUpserts(TableSnapshot table) {
        List<String> absent = table.primaryKey().isEmpty()
                ? List.of()
                : absent(sourceSchema(table), supplied).toList();
        if (!absent.isEmpty()) {
            throw new UsageException("The rows leave out " + String.join(", ", absent) + " of " + location
                    + ". A row replaces the whole stored row of its key, so the stored values would become null."
                    + " Supply every column of the table, with an explicit null where that is meant.");
        }
    }

    static StructType sourceSchema(TableSnapshot table) {
        return table.partitioning().sourceSchema(table.schema());
    }

    private static Stream<String> findingColumns(TableSnapshot table) {
        return Stream.concat(
                table.primaryKey().columns().stream(),
                Stream.ofNullable(table.primaryKey().sequenceBy()));
    }

    private static Stream<String> absent(StructType stored, StructType given) {
        return stored.fields().stream().flatMap(field -> {
            int index = given.indexOf(field.name());
            if (index < 0) {
                return Stream.of(field.name());
            }
            return field.type() instanceof StructType inner
                            && given.field(index).type() instanceof StructType own
                    ? absent(inner, own).map(name -> field.name() + "." + name)
                    : Stream.empty();
        });
    }

    /** Returns the columns that a source supplies, grown to hold the format's. */
    private StructType fit(TableSnapshot table, RowFormat<?> format) {
        StructType own = definition.schema();
        if (own.names().stream().allMatch(name -> table.schema().indexOf(name) < 0)) {
            throw new UsageException("The rows have none of the columns of " + location + ", which are "
                    + String.join(", ", table.schema().names()) + ". Check the table's path.");
        }
        Optional<String> missing = findingColumns(table)
                .filter(column -> supplied.indexOf(column) < 0)
                .findFirst();
        if (missing.isPresent()) {
            throw new UsageException("The rows have no column " + missing.get() + ", by which " + location
                    + " finds the row to replace. Add it to the rows.");
        }
        RowChecks.of(table);
        List<String> derived = table.partitioning().derivedNames();
        return new Evolution(evolution, table.settings().get(Settings.TYPE_WIDENING), derived)
                .grow(
                        sourceSchema(table),
                        format.newBatch(sourceSchema(table)).rows().schema());
    }
}

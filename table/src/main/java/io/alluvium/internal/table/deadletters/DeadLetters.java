package io.alluvium.internal.table.deadletters;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.storage.TableLocation;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Where a table's dead letters are, and what they look like. Their table is created with the first of them. */
public final class DeadLetters {
    public static final StructType SCHEMA = StructType.of(
            Field.nullable("topic", STRING),
            Field.nullable("partition", INTEGER),
            Field.nullable("offset", LONG),
            Field.nullable("timestamp", TIMESTAMP),
            Field.nullable("key", BINARY),
            Field.nullable("value", BINARY),
            Field.nullable(
                    "headers",
                    new ArrayType(StructType.of(Field.nullable("key", STRING), Field.nullable("value", BINARY)), true)),
            Field.nullable("error", STRING));

    private static final String LOCATION = "dead-letters";

    private DeadLetters() {}

    /** The dead-letter tables of all pipelines that write to this table, as far as they exist. */
    public static List<Table> of(TableSnapshot main) {
        return Progress.pipelines(main).stream()
                .map(pipeline -> locationOf(new Progress(main, pipeline)))
                .distinct()
                .map(location -> Table.open(location, main.table().clock()))
                .filter(Table::exists)
                .toList();
    }

    public static TableLocation locationOf(Progress progress) {
        TableLocation main = progress.snapshot().table().location();
        String remembered = progress.snapshot().properties().get(progress.key(LOCATION));
        return remembered == null ? beside(main) : new TableLocation(URI.create(remembered), main.options());
    }

    /** The usual place is not stored, so that the two tables can be moved together. */
    public static void remember(Commit commit, Progress progress, TableLocation location) {
        boolean usual = location.uri()
                .equals(beside(progress.snapshot().table().location()).uri());
        commit.property(progress.key(LOCATION), usual ? "" : location.uri().toString());
    }

    /** Refuses a place that is taken by anything but dead letters, and changes nothing. */
    public static TableSnapshot check(Table letters) {
        TableSnapshot snapshot = letters.preview(TableDefinition.of(SCHEMA));
        if (!snapshot.schema().equals(SCHEMA)) {
            throw new AlluviumException(letters.location() + " cannot hold dead letters, as it is a table with other"
                    + " columns. Choose another place with --dead-letters.");
        }
        return snapshot;
    }

    /** Creates the table if it is absent. */
    public static TableSnapshot create(Table letters) {
        TableSnapshot snapshot = check(letters);
        return snapshot.version() >= 0 ? snapshot : letters.create(TableDefinition.of(SCHEMA));
    }

    /**
     * The storage paths that a main table may have committed to, although this table does not hold them yet. Vacuum
     * must spare them, and must ask after it has committed its horizon and before it reloads the table.
     */
    public static Set<String> pendingPaths(Table letters) {
        return new Manifests(letters)
                .all().stream()
                        .flatMap(manifest -> manifest.added().stream())
                        .map(DataFile::storagePath)
                        .collect(Collectors.toSet());
    }

    private static TableLocation beside(TableLocation main) {
        return main.withSuffix("_dead_letters");
    }
}

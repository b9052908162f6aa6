package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The primary key of each row of a batch, which may not have all of the key's columns yet. */
public final class RowKeys {
    private final GrowingRows batch;
    private final KeySettings settings;
    private final List<String> names;
    private final Projection projection;
    private @Nullable StructVector boundTo;
    /** For each column of the key, the positions of the fields that may hold it. */
    private int[][] columns = new int[0][];

    RowKeys(KeySettings settings, GrowingRows batch) {
        this.settings = settings;
        // A key without names is read as the field that the user's schema has.
        names = settings.columns().stream()
                .filter(column -> settings.namesOf(column).stream().noneMatch(batch.evolution()::isReserved))
                .map(column -> settings.namesOf(column).stream()
                        .filter(name -> !batch.declared().field(name).equals(Declaration.NONE))
                        .findFirst()
                        .orElse(column))
                .toList();
        projection = new Projection(
                names.stream().flatMap(name -> settings.namesOf(name).stream()).toList());
        this.batch = batch;
    }

    public GrowingRows batch() {
        return batch;
    }

    public List<String> names() {
        return names;
    }

    public Projection projection() {
        return projection;
    }

    /** Whether each column of the key is among these fields, under any of its names. */
    boolean areAmong(Collection<String> fields) {
        return names.stream().allMatch(name -> settings.namesOf(name).stream().anyMatch(fields::contains));
    }

    /** The name under which the last row has a column's value. */
    String nameOf(String column) {
        StructVector rows = batch.rows();
        return settings.namesOf(column).stream()
                .filter(name ->
                        rows.schema().indexOf(name) >= 0 && !rows.child(name).isNull(rows.size() - 1))
                .findFirst()
                .orElse(column);
    }

    /** Whether the rows may be MongoDB's documents, whose {@code _id} Debezium's key calls just {@code id}. */
    boolean areDocuments() {
        return projection.names().stream().anyMatch(column -> column.startsWith("_id"));
    }

    boolean areRenamed(Collection<String> fields) {
        return areDocuments() && fields.stream().noneMatch(projection()::keeps);
    }

    String columnOf(String field) {
        return field.startsWith("id") && projection.names().contains("_" + field) ? "_" + field : field;
    }

    /** Null unless the key is one column, which the batch has. */
    @Nullable
    DataType soleType() {
        return names.size() == 1 && columns()[0].length > 0
                ? batch.rows().child(columns()[0][0]).type()
                : null;
    }

    /** The first column of the key in which the row has no value. */
    @Nullable
    String missing(int row) {
        int[][] indexes = columns();
        for (int index = 0; index < indexes.length; index++) {
            if (holding(indexes[index], row) == null) {
                return names.get(index);
            }
        }
        return null;
    }

    boolean areEqual(int row, int other) {
        for (int[] fields : columns()) {
            Vector left = holding(fields, row);
            Vector right = holding(fields, other);
            boolean equal = (left instanceof LongVector numbers
                            && left == right
                            && !left.type().isFloating())
                    ? numbers.get(row) == numbers.get(other)
                    : Objects.deepEquals(valueOf(left, row), valueOf(right, other));
            if (!equal) {
                return false;
            }
        }
        return true;
    }

    /** Drops the last row, whose key fills what that of the row before it lacks. */
    void mergeLastRow() {
        int row = batch.rows().size() - 2;
        List<@Nullable Object> values = of(row + 1);
        batch.rows().truncate(row + 1);
        int[][] indexes = columns();
        for (int index = 0; index < indexes.length; index++) {
            if (indexes[index].length > 0 && holding(indexes[index], row) == null) {
                Vector column = batch.rows().child(indexes[index][0]);
                column.truncate(row);
                Values.append(column, values.get(index));
            }
        }
    }

    private List<@Nullable Object> of(int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int[] fields : columns()) {
            values.add(valueOf(holding(fields, row), row));
        }
        return values;
    }

    private static @Nullable Object valueOf(@Nullable Vector column, int row) {
        return column == null ? null : Values.get(column, row);
    }

    private @Nullable Vector holding(int[] fields, int row) {
        for (int field : fields) {
            if (!batch.rows().child(field).isNull(row)) {
                return batch.rows().child(field);
            }
        }
        return null;
    }

    private int[][] columns() {
        if (boundTo != batch.rows()) {
            boundTo = batch.rows();
            StructType schema = boundTo.schema();
            columns = names.stream()
                    .map(name -> settings.namesOf(name).stream()
                            .mapToInt(schema::indexOf)
                            .filter(index -> index >= 0)
                            .toArray())
                    .toArray(int[][]::new);
        }
        return columns;
    }
}

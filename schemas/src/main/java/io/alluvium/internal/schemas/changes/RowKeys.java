package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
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
    private final List<String> names;
    private @Nullable StructVector boundTo;
    private int[] columns = new int[0];

    RowKeys(List<String> primaryKey, GrowingRows batch) {
        names = primaryKey.stream()
                .filter(column -> !batch.evolution().isReserved(column))
                .toList();
        this.batch = batch;
    }

    public GrowingRows batch() {
        return batch;
    }

    public List<String> names() {
        return names;
    }

    public Projection projection() {
        return new Projection(names);
    }

    /** Whether the rows may be MongoDB's documents, whose {@code _id} Debezium's key calls just {@code id}. */
    boolean areDocuments() {
        return names.stream().anyMatch(column -> column.startsWith("_id"));
    }

    boolean areRenamed(Collection<String> fields) {
        return areDocuments() && fields.stream().noneMatch(projection()::keeps);
    }

    String columnOf(String field) {
        return field.startsWith("id") && names.contains("_" + field) ? "_" + field : field;
    }

    /** Null unless the key is one column, which the batch has. */
    @Nullable
    DataType soleType() {
        return names.size() == 1 && columns()[0] >= 0
                ? batch.rows().child(columns()[0]).type()
                : null;
    }

    /** The first column of the key in which the row has no value. */
    @Nullable
    String missing(int row) {
        int[] indexes = columns();
        for (int index = 0; index < indexes.length; index++) {
            if (indexes[index] < 0 || batch.rows().child(indexes[index]).isNull(row)) {
                return names.get(index);
            }
        }
        return null;
    }

    boolean areEqual(int row, int other) {
        return Objects.deepEquals(of(row).toArray(), of(other).toArray());
    }

    /** Drops the last row, whose key fills what that of the row before it lacks. */
    void mergeLastRow() {
        int row = batch.rows().size() - 2;
        List<@Nullable Object> values = of(row + 1);
        batch.rows().truncate(row + 1);
        int[] indexes = columns();
        for (int index = 0; index < indexes.length; index++) {
            if (indexes[index] >= 0 && batch.rows().child(indexes[index]).isNull(row)) {
                Vector column = batch.rows().child(indexes[index]);
                column.truncate(row);
                Values.append(column, values.get(index));
            }
        }
    }

    private List<@Nullable Object> of(int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int column : columns()) {
            values.add(column < 0 ? null : Values.get(batch.rows().child(column), row));
        }
        return values;
    }

    private int[] columns() {
        if (boundTo != batch.rows()) {
            boundTo = batch.rows();
            columns = names.stream().mapToInt(boundTo.schema()::indexOf).toArray();
        }
        return columns;
    }
}

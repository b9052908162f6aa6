package io.alluvium.internal.table.read;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.MappingMode;
import io.alluvium.internal.table.TableSnapshot;

/**
 * How some columns of a table are found in its files.
 *
 * @param byNumber whether by their field ids, rather than their physical names
 */
public record Binding(StructType columns, boolean byNumber) {
    public static Binding of(TableSnapshot snapshot) {
        return new Binding(snapshot.schema(), snapshot.state().metadata().mappingMode() == MappingMode.ID);
    }

    /** A field with an id stands for that column whatever it is named now, and any other for the column of its name. */
    static Binding of(TableSnapshot snapshot, StructType wanted) {
        StructType table = snapshot.schema();
        if (!table.hasIds()) {
            return new Binding(wanted.hasIds() ? wanted.withoutIds() : wanted, false);
        }
        StructType columns = new StructType(wanted.fields().stream()
                .map(field ->
                        field.id() != null ? field : table.find(field.name()).orElse(field))
                .toList());
        return new Binding(columns, of(snapshot).byNumber);
    }

    public RowgroupFileReader apply(RowgroupFileReader file) {
        return columns.hasIds() ? file.boundTo(columns, byNumber) : file;
    }
}

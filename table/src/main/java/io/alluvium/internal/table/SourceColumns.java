package io.alluvium.internal.table;

import com.google.common.collect.Lists;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Renames;
import io.alluvium.internal.columnar.vector.StructVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table's columns as a running source knows them. Its fields keep their names when another engine renames or drops a
 * column, and would otherwise bring that column back. A name that the table has always stands for that column.
 */
public final class SourceColumns {
    private final TableSnapshot table;
    private final StructType known;
    private final boolean hasFormerNames;
    private final List<String> notices = new ArrayList<>();

    /** @param earlier the table's schema as the source has known it */
    public SourceColumns(TableSnapshot table, StructType earlier) {
        this.table = table;
        known = table.schema().hasIds() ? withFormerNames("", earlier, table.schema()) : table.schema();
        hasFormerNames = !notices.isEmpty();
    }

    public SourceColumns following(TableSnapshot later) {
        return new SourceColumns(later, known);
    }

    /** What a decoder fills: the table's columns, and after them a field for each former name. */
    public StructType schema() {
        return known;
    }

    /** By the first names that the source knew. */
    public PrimaryKey primaryKey() {
        PrimaryKey key = table.primaryKey();
        String sequence = key.sequenceBy();
        return new PrimaryKey(
                Lists.transform(key.columns(), this::firstName), sequence == null ? null : firstName(sequence));
    }

    /** The rows by the table's names, without the columns that it has dropped. */
    public StructVector toTable(StructVector rows) {
        return hasFormerNames ? new Renames(known, table.schema()).apply(rows) : rows;
    }

    public StructType toTable(StructType rows) {
        return toTable(new StructVector(rows)).schema();
    }

    /** What becomes of the fields with a former name. */
    public List<String> notices() {
        return List.copyOf(notices);
    }

    private String firstName(String column) {
        return known.find(column)
                .flatMap(field -> new StructType(Lists.reverse(known.fields())).findPhysical(field.physicalName()))
                .map(Field::name)
                .orElse(column);
    }

    private StructType withFormerNames(String prefix, StructType earlier, StructType present) {
        List<Field> fields = new ArrayList<>();
        for (Field column : present.fields()) {
            fields.add(earlier.findPhysical(column.physicalName())
                    .map(old -> withFormerNames(prefix, old, column))
                    .orElse(column));
        }
        for (Field old :
                earlier.filter(field -> present.indexOf(field.name()) < 0).fields()) {
            Optional<Field> renamed = present.findPhysical(old.physicalName());
            fields.add(
                    renamed.map(column -> withFormerNames(prefix, old, column).withName(old.name()))
                            .orElse(old)
                            .asNullable());
            notices.add(
                    "The column " + prefix + old.name() + " of " + table.table().location()
                            + renamed.map(column -> " has been renamed to " + column.name()
                                            + ". A field of the old name fills it")
                                    .orElse(" has been dropped. A field of that name is left out")
                            + " while this job runs, and is a new column to a job that starts later.");
        }
        return new StructType(fields);
    }

    private Field withFormerNames(String prefix, Field old, Field column) {
        DataType type = column.type();
        if (!type.isNested() || type.kind() != old.type().kind()) {
            return column;
        }
        StructType children =
                withFormerNames(prefix + column.name() + ".", old.type().asStruct(), type.asStruct());
        return column.withType(type.withChildren(children.fields()));
    }
}

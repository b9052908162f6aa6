package io.alluvium.internal.columnar.vector;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Takes rows from a table's earlier columns to its later ones. A renamed column keeps its values and a dropped one is
 * left out, while a field that was no column yet keeps its name. Without ids a table tells neither, and rows stay as
 * they are.
 */
public record Renames(StructType before, StructType after) {
    /** The result shares memory with the rows. */
    public StructVector apply(StructVector rows) {
        return after.hasIds() && !after.equals(before) ? renameFields(rows) : rows;
    }

    public StructType apply(StructType rows) {
        return apply(new StructVector(rows)).schema();
    }

    /** The same column, or else one that has been added under its name. */
    private Optional<Field> successor(Field earlier) {
        return after.findPhysical(earlier.physicalName())
                .or(() -> after.find(earlier.name())
                        .filter(column ->
                                before.findPhysical(column.physicalName()).isEmpty()));
    }

    private StructVector renameFields(StructVector rows) {
        List<Field> fields = new ArrayList<>();
        List<Vector> children = new ArrayList<>();
        for (int index = 0; index < rows.schema().size(); index++) {
            Field field = rows.schema().field(index);
            Vector values = rows.child(index);
            Field earlier = before.find(field.name()).orElse(null);
            if (earlier != null) {
                Field column = successor(earlier).orElse(null);
                if (column == null) {
                    continue;
                }
                values = rename(values, earlier.type(), column.type());
                field = field.withName(column.name()).withType(values.type());
            }
            int twin = new StructType(fields).indexOf(field.name());
            if (twin < 0) {
                fields.add(field);
                children.add(values);
            } else {
                StructVector both = coalesce(alone(fields.get(twin), children.get(twin)), alone(field, values));
                fields.set(twin, both.schema().field(0));
                children.set(twin, both.child(0));
            }
        }
        return rows.withChildren(new StructType(fields), children);
    }

    private static Vector rename(Vector values, DataType earlier, DataType later) {
        if (earlier.kind() != values.type().kind() || later.kind() != earlier.kind()) {
            return values;
        }
        if (values instanceof StructVector struct) {
            return new Renames((StructType) earlier, (StructType) later).renameFields(struct);
        }
        if (!(values instanceof ListVector list)) {
            return values;
        }
        if (earlier instanceof MapType map) {
            StructVector entries =
                    new Renames(map.entry(), ((MapType) later).entry()).renameFields((StructVector) list.elements());
            return list.withElements(list.type().withChildren(entries.schema().fields()), entries);
        }
        Vector elements = rename(list.elements(), ((ArrayType) earlier).element(), ((ArrayType) later).element());
        return list.withElements(new ArrayType(elements.type(), ((ArrayType) list.type()).containsNull()), elements);
    }

    /** Some rows may have a value under a column's former name, and others under its present one. */
    private static StructVector coalesce(StructVector first, StructVector second) {
        StructType column = Schemas.merge(first.schema(), second.schema(), true);
        StructVector one = Conform.to(column, first);
        StructVector other = Conform.to(column, second);
        StructVector both = new StructVector(column);
        for (int row = 0; row < one.size(); row++) {
            boolean lacking = one.child(0).isNull(row);
            if (!lacking
                    && !other.child(0).isNull(row)
                    && !Objects.deepEquals(Values.get(one.child(0), row), Values.get(other.child(0), row))) {
                throw new AlluviumException(Problem.of(
                                "A column has been renamed to %s, and a row has different values under its former and its present name.",
                                column.field(0).name())
                        .remedy("Submit the job again: the former name is then a column of its own."));
            }
            both.appendRange(lacking ? other : one, row, row + 1);
        }
        return both;
    }

    private static StructVector alone(Field field, Vector values) {
        return new StructVector(StructType.of(field), List.of(values), values.size());
    }
}

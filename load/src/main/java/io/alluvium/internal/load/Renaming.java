package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.avro.AvroDefaults;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Applies the aliases, types and defaults of {@code --schema} to rows that come as vectors, by the rules of the Avro decoder.
 * An instance stands for one place in the rows, such as the top level or a list's element.
 *
 * @param declared what {@code --schema} says of the place
 * @param existing the table's type there
 */
record Renaming(@Nullable Schema declared, @Nullable DataType existing) {
    static Renaming of(DecoderSettings settings, StructType table) {
        String text = settings.avroSchema();
        return new Renaming(text == null ? null : AvroSchemas.parseDeclared(text), table);
    }

    /**
     * The column of a field: the first of its names that the table has, or else the declared one.
     *
     * @param aliases those that the file itself gives the field
     * @param inSource whether the source has a field of this name
     */
    String column(String field, Collection<String> aliases, Predicate<String> inSource) {
        Predicate<String> free = name -> name.equalsIgnoreCase(field) || !inSource.test(name);
        Schema.Field named = AvroSchemas.fieldOf(declared, field);
        List<String> names = new ArrayList<>();
        if (named != null && free.test(named.name())) {
            names.add(named.name());
            names.addAll(named.aliases());
        }
        names.add(field);
        names.addAll(aliases);
        return names.stream()
                .filter(free.and(name -> typeOf(name) != null))
                .findFirst()
                .orElse(names.get(0));
    }

    String column(String field, StructType source) {
        return declared == null ? field : column(field, List.of(), name -> source.indexOf(name) >= 0);
    }

    Renaming inside(String column) {
        Schema.Field named = AvroSchemas.fieldOf(declared, column);
        return new Renaming(named == null ? null : named.schema(), typeOf(column));
    }

    /** The place of an array's elements or a map's values. */
    Renaming item() {
        return new Renaming(AvroSchemas.itemOf(declared), itemOf(existing));
    }

    @Nullable
    DataType typeOf(String column) {
        return existing instanceof StructType struct && struct.indexOf(column) >= 0
                ? struct.field(struct.indexOf(column)).type()
                : null;
    }

    /** Empty unless the field has to be converted to the type that is declared for its column. */
    Optional<DeclaredType> conversion(Field field, String column) {
        return AvroSchemas.fieldOf(declared, column) != null
                        && existing instanceof StructType struct
                        && struct.indexOf(column) >= 0
                ? DeclaredType.of(field, struct.field(struct.indexOf(column)))
                : Optional.empty();
    }

    /**
     * Some fields of a source under the names of their columns.
     *
     * @param whole all its fields
     */
    StructType columns(StructType part, StructType whole) {
        return (StructType) renamed(part, whole);
    }

    /** The fields to read from a source for these columns, with the columns' types. */
    StructType fields(StructType columns, StructType source) {
        if (declared == null) {
            return columns;
        }
        List<Field> fields = new ArrayList<>();
        for (Field field : source.fields()) {
            String name = column(field.name(), source);
            if (columns.indexOf(name) >= 0) {
                Field column = columns.field(columns.indexOf(name));
                fields.add(
                        conversion(field, name).isPresent()
                                ? field
                                : named(column, field.name(), inside(name).asSource(column.type(), field.type())));
            }
        }
        return fields.isEmpty() ? columns : new StructType(fields);
    }

    /** Rows of some of a source's fields as rows of their columns, with the defaults of those that it lacks. */
    StructVector apply(StructVector rows, StructType source, Projection kept) {
        if (declared == null || !(existing instanceof StructType columns)) {
            return rows;
        }
        List<Field> fields = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (Field field : source.fields()) {
            int index = rows.schema().indexOf(field.name());
            if (index >= 0) {
                String name = column(field.name(), source);
                DeclaredType type = conversion(field, name).orElse(null);
                Vector vector = type != null
                        ? type.convert(rows.child(index))
                        : inside(name).apply(rows.child(index), field.type());
                fields.add(type != null ? type.column() : named(rows.schema().field(index), name, vector.type()));
                vectors.add(vector);
            }
        }
        StructType present = new StructType(fields);
        for (Field column : kept.of(columns).fields()) {
            Vector value = present.indexOf(column.name()) >= 0
                    ? null
                    : AvroDefaults.valueOf(AvroSchemas.fieldOf(declared, column.name()), column);
            if (value != null) {
                fields.add(column);
                vectors.add(repeat(value, rows));
            }
        }
        StructVector result = new StructVector(new StructType(fields), vectors, rows.size());
        result.nulls().or(rows.nulls());
        return result;
    }

    private Vector apply(Vector vector, DataType source) {
        if (vector instanceof StructVector rows && source instanceof StructType struct) {
            return apply(rows, struct, Projection.ALL);
        }
        DataType sourceItem = itemOf(source);
        if (declared == null
                || sourceItem == null
                || !(vector instanceof ListVector lists)
                || !(Schemas.innermost(source) instanceof StructType)) {
            return vector;
        }
        if (lists.type() instanceof MapType && lists.elements() instanceof StructVector pairs) {
            Vector values = item().apply(pairs.child(1), sourceItem);
            MapType map = (MapType) withItem(lists.type(), values.type());
            return sameLists(lists, map, new StructVector(map.entry(), List.of(pairs.child(0), values), pairs.size()));
        }
        Vector elements = item().apply(lists.elements(), sourceItem);
        return sameLists(lists, withItem(lists.type(), elements.type()), elements);
    }

    private DataType renamed(DataType part, DataType whole) {
        if (declared != null && part instanceof StructType fields && whole instanceof StructType source) {
            return new StructType(fields.fields().stream()
                    .map(field -> {
                        String name = column(field.name(), source);
                        DataType all =
                                source.field(source.indexOf(field.name())).type();
                        return conversion(field, name)
                                .map(DeclaredType::column)
                                .orElseGet(() -> named(field, name, inside(name).renamed(field.type(), all)));
                    })
                    .toList());
        }
        DataType item = itemOf(part);
        DataType wholeItem = itemOf(whole);
        return declared == null || item == null || wholeItem == null
                ? part
                : withItem(part, item().renamed(item, wholeItem));
    }

    private DataType asSource(DataType column, DataType source) {
        if (column instanceof StructType columns && source instanceof StructType struct) {
            return fields(columns, struct);
        }
        DataType item = itemOf(column);
        DataType sourceItem = itemOf(source);
        return item == null || sourceItem == null ? column : withItem(column, item().asSource(item, sourceItem));
    }

    private static Vector repeat(Vector value, StructVector rows) {
        Vector filled = Vector.of(value.type());
        for (int row = 0; row < rows.size(); row++) {
            if (rows.isNull(row)) {
                filled.appendNull();
            } else {
                filled.appendRange(value, 0, 1);
            }
        }
        return filled;
    }

    private static Vector sameLists(ListVector shape, DataType type, Vector elements) {
        ListVector lists = (ListVector) Vector.of(type);
        lists.elements().appendRange(elements, 0, elements.size());
        for (int row = 0; row < shape.size(); row++) {
            lists.endList(shape.offsets()[row + 1]);
        }
        lists.nulls().or(shape.nulls());
        return lists;
    }

    private static Field named(Field field, String name, DataType type) {
        return new Field(name, type, field.nullable(), field.unit());
    }

    static @Nullable DataType itemOf(@Nullable DataType type) {
        return type instanceof ArrayType array ? array.element() : type instanceof MapType map ? map.value() : null;
    }

    static DataType withItem(DataType container, DataType item) {
        return container instanceof MapType map
                ? new MapType(map.key(), item, map.valueContainsNull())
                : new ArrayType(item, ((ArrayType) container).containsNull());
    }
}

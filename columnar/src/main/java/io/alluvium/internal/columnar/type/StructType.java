package io.alluvium.internal.columnar.type;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Named fields: a table's schema, or a nested record. As in Delta, names are compared without regard to case. */
public record StructType(List<Field> fields) implements DataType {
    public StructType {
        fields = List.copyOf(fields);
    }

    public static StructType of(Field... fields) {
        return new StructType(List.of(fields));
    }

    public int size() {
        return fields.size();
    }

    public Field field(int index) {
        return fields.get(index);
    }

    public List<String> names() {
        return fields.stream().map(Field::name).toList();
    }

    /** Returns the position of the field with this name, or -1. */
    public int indexOf(String name) {
        for (int index = 0; index < fields.size(); index++) {
            if (fields.get(index).name().equalsIgnoreCase(name)) {
                return index;
            }
        }
        return -1;
    }

    @Override
    public Kind kind() {
        return Kind.STRUCT;
    }

    @Override
    public List<Field> children() {
        return fields;
    }

    @Override
    public StructType withChildren(List<Field> children) {
        return new StructType(children);
    }

    @Override
    public String toString() {
        return fields.stream().map(Field::toString).collect(joining(", ", "struct<", ">"));
    }
}

package io.alluvium.internal.columnar.type;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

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

    /** The field of this name, which must exist. */
    public Field field(String name) {
        return field(indexOf(name));
    }

    /** The types of all that is no struct, in order, by its path through the structs. */
    public Map<List<String>, DataType> leaves() {
        Map<List<String>, DataType> leaves = new LinkedHashMap<>();
        for (Field field : fields) {
            Map<List<String>, DataType> within =
                    field.type() instanceof StructType struct ? struct.leaves() : Map.of(List.of(), field.type());
            within.forEach((path, type) -> leaves.put(
                    Stream.concat(Stream.of(field.name()), path.stream()).toList(), type));
        }
        return leaves;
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

    public Optional<Field> find(String name) {
        int index = indexOf(name);
        return index < 0 ? Optional.empty() : Optional.of(field(index));
    }

    public Optional<Field> findPhysical(String physicalName) {
        return fields.stream()
                .filter(field -> field.physicalName().equalsIgnoreCase(physicalName))
                .findFirst();
    }

    /** Whether these are columns of a table that maps them. */
    public boolean hasIds() {
        return fields.stream().anyMatch(field -> field.id() != null);
    }

    /** How files spell a path through a table's columns. A step that is no field here stays as it is. */
    public List<String> physicalPath(List<String> path) {
        if (fields.isEmpty() || field(0).id() == null) {
            return path;
        }
        List<String> physical = new ArrayList<>();
        DataType type = this;
        for (String name : path) {
            Optional<Field> field = type instanceof StructType struct ? struct.find(name) : Optional.empty();
            physical.add(field.map(Field::physicalName).orElse(name));
            type = field.map(Field::type).orElse(of());
        }
        return physical;
    }

    /** By physical names, so that a rename changes nothing in it. */
    public StructType physical() {
        return mapAll(field -> field.withName(field.physicalName()));
    }

    public StructType withoutIds() {
        return mapAll(field -> field.withId(null));
    }

    /** With more fields at its end. */
    public StructType plus(Field... more) {
        return new StructType(
                ImmutableList.<Field>builder().addAll(fields).add(more).build());
    }

    public StructType filter(Predicate<Field> kept) {
        return new StructType(fields.stream().filter(kept).toList());
    }

    /** Changes every field at every depth, elements, keys and values included, the inner ones first. */
    public StructType mapAll(UnaryOperator<Field> change) {
        return (StructType) mapAll(this, change);
    }

    private static DataType mapAll(DataType type, UnaryOperator<Field> change) {
        return type.withChildren(type.children().stream()
                .map(field -> change.apply(field.withType(mapAll(field.type(), change))))
                .toList());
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

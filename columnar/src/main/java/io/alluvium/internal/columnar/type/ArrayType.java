package io.alluvium.internal.columnar.type;

import java.util.List;

/** A list of values of one type. */
public record ArrayType(DataType element, boolean containsNull) implements DataType {
    @Override
    public Kind kind() {
        return Kind.ARRAY;
    }

    @Override
    public List<Field> children() {
        return List.of(new Field("element", element, containsNull));
    }

    @Override
    public ArrayType withChildren(List<Field> children) {
        return new ArrayType(children.get(0).type(), children.get(0).nullable());
    }

    @Override
    public String toString() {
        return "array<" + element + ">";
    }
}

package io.alluvium.internal.columnar.type;

/** A list of values of one type. */
public record ArrayType(DataType element, boolean containsNull) implements DataType {
    @Override
    public String toString() {
        return "array<" + element + ">";
    }
}

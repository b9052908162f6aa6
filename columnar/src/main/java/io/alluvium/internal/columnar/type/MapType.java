package io.alluvium.internal.columnar.type;

/** Pairs of a key, which is never null, and a value. */
public record MapType(DataType key, DataType value, boolean valueContainsNull) implements DataType {
    /** The type of one pair, since vectors and Parquet both hold a map as a list of them. */
    public StructType entry() {
        return StructType.of(new Field("key", key, false), new Field("value", value, valueContainsNull));
    }

    @Override
    public String toString() {
        return "map<" + key + ", " + value + ">";
    }
}

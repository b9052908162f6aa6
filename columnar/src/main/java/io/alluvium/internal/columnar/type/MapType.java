package io.alluvium.internal.columnar.type;

import java.util.List;

/** Pairs of a key, which is never null, and a value. */
public record MapType(DataType key, DataType value, boolean valueContainsNull) implements DataType {
    /** The type of one pair, since vectors and Parquet both hold a map as a list of them. */
    public StructType entry() {
        return StructType.of(new Field("key", key, false), new Field("value", value, valueContainsNull));
    }

    @Override
    public Kind kind() {
        return Kind.MAP;
    }

    @Override
    public List<Field> children() {
        return entry().fields();
    }

    @Override
    public MapType withChildren(List<Field> children) {
        return new MapType(
                children.get(0).type(), children.get(1).type(), children.get(1).nullable());
    }

    @Override
    public String toString() {
        return "map<" + key + ", " + value + ">";
    }
}

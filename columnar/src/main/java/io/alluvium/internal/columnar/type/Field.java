package io.alluvium.internal.columnar.type;

import java.io.Serializable;

/** A column, or a member of a struct. */
public record Field(String name, DataType type, boolean nullable) implements Serializable {
    public static Field nullable(String name, DataType type) {
        return new Field(name, type, true);
    }

    public Field withType(DataType newType) {
        return new Field(name, newType, nullable);
    }

    @Override
    public String toString() {
        return name + " " + type + (nullable ? "" : " not null");
    }
}

package io.alluvium.internal.columnar.type;

import java.io.Serializable;

/**
 * A column, or a member of a struct.
 *
 * @param unit of its values; for an array or a map, of the innermost elements or values
 */
public record Field(String name, DataType type, boolean nullable, Unit unit) implements Serializable {
    public Field(String name, DataType type, boolean nullable) {
        this(name, type, nullable, Unit.NONE);
    }

    public static Field nullable(String name, DataType type) {
        return new Field(name, type, true);
    }

    public Field withType(DataType newType) {
        return new Field(name, newType, nullable, unit);
    }

    public Field withUnit(Unit newUnit) {
        return new Field(name, type, nullable, newUnit);
    }

    public Field asNullable() {
        return new Field(name, type, true, unit);
    }

    @Override
    public String toString() {
        return name + " " + type + (nullable ? "" : " not null");
    }
}

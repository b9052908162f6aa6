package io.alluvium.internal.columnar.type;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a member of a struct.
 *
 * @param unit of its values; for an array or a map, of the innermost elements or values
 * @param id null unless it is a column of a table that maps its columns
 */
public record Field(
        String name,
        DataType type,
        boolean nullable,
        Unit unit,
        @Nullable ColumnId id) implements Serializable {
    public Field(String name, DataType type, boolean nullable) {
        this(name, type, nullable, Unit.NONE, null);
    }

    public Field(String name, DataType type, boolean nullable, Unit unit) {
        this(name, type, nullable, unit, null);
    }

    public static Field nullable(String name, DataType type) {
        return new Field(name, type, true);
    }

    /** Its name in data files, and in what the log says of them. */
    public String physicalName() {
        return id == null ? name : id.physicalName();
    }

    public Field withName(String newName) {
        return new Field(newName, type, nullable, unit, id);
    }

    public Field withType(DataType newType) {
        return new Field(name, newType, nullable, unit, id);
    }

    public Field withUnit(Unit newUnit) {
        return new Field(name, type, nullable, newUnit, id);
    }

    public Field withId(@Nullable ColumnId newId) {
        return new Field(name, type, nullable, unit, newId);
    }

    public Field asNullable() {
        return new Field(name, type, true, unit, id);
    }

    @Override
    public String toString() {
        return name + " " + type + (nullable ? "" : " not null");
    }
}

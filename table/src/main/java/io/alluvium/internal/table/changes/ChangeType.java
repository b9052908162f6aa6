package io.alluvium.internal.table.changes;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;

import io.alluvium.internal.columnar.type.Field;
import java.util.Locale;

/** What happened to a row, as the change data feed spells it. */
public enum ChangeType {
    INSERT,
    UPDATE_PREIMAGE,
    UPDATE_POSTIMAGE,
    DELETE;

    static final Field COLUMN = nullable("_change_type", STRING);

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

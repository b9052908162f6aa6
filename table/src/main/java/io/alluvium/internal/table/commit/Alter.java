package io.alluvium.internal.table.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Changes settings or adds columns, on top of what a race's winners have changed. A new constraint is refused if a row
 * breaks it.
 *
 * @param columns gives the schema that a version's is to hold
 */
public record Alter(Map<String, String> settings, Function<TableSnapshot, StructType> columns) implements Operation {
    /** @param typed as users type them; an empty value restores the default */
    public static Alter settings(Map<String, String> typed) {
        return new Alter(Map.copyOf(typed), TableSnapshot::schema);
    }

    public static Alter columns(Function<TableSnapshot, StructType> columns) {
        return new Alter(Map.of(), columns);
    }

    /** Creates the table if it is absent, and otherwise checks it against the definition and applies its settings. */
    @CanIgnoreReturnValue
    public static TableSnapshot define(Table table, TableDefinition definition) {
        return settings(Map.of())
                .commit(table, definition, attempt -> Notes.NONE)
                .snapshot();
    }

    @Override
    public ConflictRule rule() {
        return ConflictRule.NO_ROWS;
    }

    @Override
    public Actions plan(Attempt attempt) {
        return new Actions(List.of(), List.of(), List.of(), List.of(columns.apply(attempt.snapshot())), Notes.NONE);
    }
}

package io.alluvium.internal.load;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of the table. Null is an option that was not given, and an empty value asks for none.
 *
 * @param settings as users type them
 */
public record TableOptions(
        @Nullable Partitioning partitioning,
        @Nullable List<String> primaryKey,
        @Nullable String sequenceBy,
        Map<String, String> settings) {
    TableDefinition definition(StructType schema) {
        return new TableDefinition(
                schema,
                requireNonNullElse(partitioning, Partitioning.NONE),
                new PrimaryKey(requireNonNullElse(primaryKey, List.of()), Strings.emptyToNull(sequenceBy)),
                settings);
    }
}

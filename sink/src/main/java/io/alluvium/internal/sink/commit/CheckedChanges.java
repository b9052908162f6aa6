package io.alluvium.internal.sink.commit;

import io.alluvium.internal.table.keyed.KeyedChanges;
import java.io.Serializable;
import java.util.Map;

/**
 * The durable files of one flush of one writer.
 *
 * @param constraints the CHECK constraints that their rows passed
 */
public record CheckedChanges(KeyedChanges changes, Map<String, String> constraints) implements Serializable {}

package io.alluvium.internal.schemas.changes;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * @param columns the table's primary key, with which a tombstone becomes a delete; empty when rows are only appended
 * @param format of the messages' keys
 */
public record KeySettings(List<String> columns, @Nullable String sequenceBy, KeyFormat format)
        implements Serializable {}

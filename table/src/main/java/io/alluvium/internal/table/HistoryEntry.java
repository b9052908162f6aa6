package io.alluvium.internal.table;

import java.time.Instant;
import java.util.Map;

/** What one version did. Whatever another engine did not record is empty. */
public record HistoryEntry(
        long version,
        Instant timestamp,
        String operation,
        Map<String, String> parameters,
        Map<String, String> metrics,
        String engine) {}

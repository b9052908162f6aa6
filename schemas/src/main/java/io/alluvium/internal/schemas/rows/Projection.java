package io.alluvium.internal.schemas.rows;

import java.util.List;

/** The top-level fields to keep. No names means all fields. */
public record Projection(List<String> names) {
    public static final Projection ALL = new Projection(List.of());

    public boolean keeps(String field) {
        return names.isEmpty() || names.stream().anyMatch(field::equalsIgnoreCase);
    }
}

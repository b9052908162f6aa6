package io.alluvium.internal.schemas.rows;

import io.alluvium.internal.columnar.type.StructType;
import java.util.List;

/** The top-level fields to keep. No names means all fields. */
public record Projection(List<String> names) {
    public static final Projection ALL = new Projection(List.of());

    public StructType of(StructType schema) {
        return schema.filter(field -> keeps(field.name()));
    }

    public boolean keeps(String field) {
        return names.isEmpty() || names.stream().anyMatch(field::equalsIgnoreCase);
    }
}

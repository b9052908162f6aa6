package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.vector.Vector;
import org.apache.avro.Schema;
// TRANSITION
import org.jspecify.annotations.Nullable;

public final class AvroDefaults {
    private AvroDefaults() {}

    public static @Nullable Vector valueOf(Schema.@Nullable Field field, Field column) {
        return field == null ? null : AvroDeclaration.of(field).defaultFor(column);
    }
}

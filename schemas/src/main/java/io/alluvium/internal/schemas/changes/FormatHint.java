package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.MessageFormat;
// TRANSITION
import io.alluvium.internal.schemas.MessageFormats;
import java.util.Optional;

public final class FormatHint {
    private FormatHint() {}

    public static Optional<String> of(MessageFormat format, StructType columns) {
        return MessageFormats.hint(format, columns).map(Problem::toString);
    }
}

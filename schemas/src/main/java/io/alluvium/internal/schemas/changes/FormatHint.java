package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.schemas.MessageFormat;
import java.util.Optional;

/** Tells by a table's columns that its messages are envelopes, from which another format would take the rows. */
public final class FormatHint {
    private FormatHint() {}

    public static Optional<String> of(MessageFormat format, StructType columns) {
        if (format.holdsChanges()) {
            return Optional.empty();
        }
        boolean wrapped = format == MessageFormat.JSON
                && field(columns, "schema").indexOf("type") >= 0
                && columns.indexOf("payload") >= 0;
        if (isEvent(wrapped ? field(columns, "payload") : columns)) {
            MessageFormat better =
                    format == MessageFormat.AVRO ? MessageFormat.DEBEZIUM_AVRO : MessageFormat.DEBEZIUM_JSON;
            return Optional.of(
                    "The messages look like Debezium's change events, which --format " + format + " stores as"
                            + " they are. For a table of the source's rows, create it with --format " + better
                            + " and --primary-key.");
        }
        return wrapped
                ? Optional.of(
                        "The messages look like Kafka Connect's envelopes, which --format json stores as the columns"
                                + " schema and payload. For typed columns, create the table with --format connect-json.")
                : Optional.empty();
    }

    private static boolean isEvent(StructType columns) {
        return columns.indexOf("op") >= 0 && (columns.indexOf("after") >= 0 || columns.indexOf("before") >= 0);
    }

    private static StructType field(StructType columns, String name) {
        int index = columns.indexOf(name);
        return index >= 0 && columns.field(index).type() instanceof StructType struct ? struct : StructType.of();
    }
}

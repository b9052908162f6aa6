package io.alluvium.internal.schemas.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.TruncateException;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.rows.Excerpt;
import io.alluvium.internal.schemas.rows.GrowingRows;
import java.util.Arrays;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What each of Debezium's operations does to the table, in either encoding. */
public record DebeziumEvents(Changes changes, GrowingRows batch) {
    private static final byte[] UNAVAILABLE = "__debezium_unavailable_value".getBytes(UTF_8);

    /** The row before or after a change. */
    @FunctionalInterface
    interface Image {
        /** Appends exactly one row. */
        void append(boolean keyOnly) throws BadMessageException;
    }

    /** The schema of the rows, given that of the events or that of the rows. */
    public static Schema rowSchema(Schema schema) {
        Schema.Field after = AvroSchemas.fieldOf(schema, "after");
        Schema.Field image = after == null ? AvroSchemas.fieldOf(schema, "before") : after;
        Schema row = image == null || AvroSchemas.fieldOf(schema, "op") == null
                ? null
                : AvroSchemas.withoutNull(image.schema());
        return row == null ? schema : row;
    }

    static BadMessageException notAnEvent() {
        return new BadMessageException(
                "The message is not a Debezium change event, which has the fields op, before"
                        + " and after. For rows that a connector has flattened, give --format json or avro with --primary-key.");
    }

    /** Debezium follows a delete with a tombstone, which matters only once Kafka has compacted the delete away. */
    void tombstone(Message message) throws BadMessageException {
        changes.deleteKeyIfGiven(message);
    }

    void apply(Message message, String operation, @Nullable Image before, @Nullable Image after)
            throws BadMessageException {
        switch (operation) {
            case "c", "r" -> upsert(message, after);
            case "u" -> {
                upsert(message, after);
                requireAllValues();
                if (before != null && !changes.keyProjection().names().isEmpty()) {
                    before.append(true);
                    changes.deleteIfKeyChanged();
                }
            }
            case "d" -> delete(message, before);
            case "t" -> throw new TruncateException();
            case "m" -> {
                // A Postgres logical decoding message changes no row.
            }
            default ->
                throw new BadMessageException(Excerpt.quoted(operation) + " is none of c, r, u, d, t and m.")
                        .within("op");
        }
    }

    private void upsert(Message message, @Nullable Image after) throws BadMessageException {
        if (after == null) {
            throw new BadMessageException("It is null, though the event is not a delete.").within("after");
        }
        after.append(false);
        changes.completeKeys(message);
    }

    private void delete(Message message, @Nullable Image before) throws BadMessageException {
        if (before == null) {
            changes.deleteKeyOf(message);
        } else {
            before.append(false);
            changes.completeKeys(message);
            changes.markDelete();
        }
    }

    /** Postgres leaves large unchanged values out of an update, and the stand-in must not overwrite them. */
    private void requireAllValues() throws BadMessageException {
        StructVector rows = batch.rows();
        for (int column = 0; column < rows.schema().size(); column++) {
            if (isUnavailable(rows.child(column), rows.size() - 1)) {
                throw new BadMessageException("Postgres left this unchanged value out of the update. Run ALTER TABLE"
                                + " ... REPLICA IDENTITY FULL at the source, or leave the field out with --columns.")
                        .within(rows.schema().field(column).name());
            }
        }
    }

    private static boolean isUnavailable(Vector vector, int row) {
        if (vector instanceof ListVector list) {
            return list.offsets()[row + 1] - list.offsets()[row] == 1
                    && isUnavailable(list.elements(), list.offsets()[row]);
        }
        if (vector instanceof StructVector entry) {
            return isUnavailable(entry.child(0), row);
        }
        return vector instanceof BytesVector bytes
                && Arrays.equals(
                        bytes.data(),
                        bytes.offsets()[row],
                        bytes.offsets()[row + 1],
                        UNAVAILABLE,
                        0,
                        UNAVAILABLE.length);
    }
}

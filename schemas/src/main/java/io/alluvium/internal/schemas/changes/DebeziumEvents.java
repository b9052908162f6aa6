package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.TruncateException;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.rows.Excerpt;
import io.alluvium.internal.schemas.rows.GrowingRows;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What each of Debezium's operations does to the table, in either encoding. */
public record DebeziumEvents(Changes changes, GrowingRows batch) {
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
        requireAllValues();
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

    /**
     * Postgres leaves large unchanged values out of an update, and the stand-in must not replace them. An update of the
     * key arrives as a delete and a create, so that may hold one too.
     */
    private void requireAllValues() throws BadMessageException {
        StructVector rows = batch.rows();
        for (int column = 0; column < rows.schema().size(); column++) {
            if (UnavailableValue.isAt(rows.child(column), rows.size() - 1)) {
                throw new BadMessageException("Postgres left this unchanged value out of the update. Run ALTER TABLE"
                                + " ... REPLICA IDENTITY FULL at the source, or leave the field out with --columns.")
                        .within(rows.schema().field(column).name());
            }
        }
    }
}

package io.alluvium.internal.schemas.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Debezium's stand-in for a value that the database did not send, in each form that a column's type gives it. */
final class UnavailableValue {
    private static final String TEXT = "__debezium_unavailable_value";
    private static final byte[] BYTES = TEXT.getBytes(UTF_8);

    /** As itself, as bytes in JSON without a schema, as an element of a uuid array, and as an hstore in JSON. */
    private static final byte[][] SPELLINGS = Stream.of(
                    TEXT,
                    Base64.getEncoder().encodeToString(BYTES),
                    UUID.nameUUIDFromBytes(BYTES).toString(),
                    "{\"" + TEXT + "\":\"" + TEXT + "\"}")
            .map(spelling -> spelling.getBytes(UTF_8))
            .toArray(byte[][]::new);

    private UnavailableValue() {}

    /**
     * The stand-in must not replace the value. An update of the key arrives as a delete and a create, so that may hold
     * one too, and so may a row that a connector has flattened.
     */
    static void refuse(StructVector rows, int from) throws BadMessageException {
        for (int column = 0; column < rows.schema().size(); column++) {
            for (int row = from; row < rows.size(); row++) {
                if (isAt(rows.child(column), row)) {
                    throw new BadMessageException("The source left this unchanged value out of the update.")
                            .remedy("Set REPLICA IDENTITY FULL in Postgres, or binlog_row_image=FULL in MySQL.")
                            .remedy(DebeziumEvents.PASS_AND_UPDATE, DebeziumEvents.DEAD_LETTER)
                            .within(rows.schema().field(column).name());
                }
            }
        }
    }

    private static boolean isAt(Vector vector, int row) {
        if (vector instanceof ListVector list) {
            int first = list.offsets()[row];
            int length = list.offsets()[row + 1] - first;
            return length == 1 ? isAt(list.elements(), first) : length == BYTES.length && spellsIt(list, first);
        }
        if (vector instanceof StructVector entry) {
            return entry.schema().size() > 0 && isAt(entry.child(0), row);
        }
        if (vector instanceof BytesVector bytes && bytes.offsets()[row + 1] - bytes.offsets()[row] >= BYTES.length) {
            for (byte[] spelling : SPELLINGS) {
                if (Arrays.equals(
                        bytes.data(), bytes.offsets()[row], bytes.offsets()[row + 1], spelling, 0, spelling.length)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** An array of whole numbers has one for each character. */
    private static boolean spellsIt(ListVector list, int first) {
        return IntStream.range(0, BYTES.length)
                .allMatch(index -> Values.get(list.elements(), first + index) instanceof Number number
                        && number.longValue() == BYTES[index]);
    }
}

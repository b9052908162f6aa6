package io.alluvium.internal.jobs.replay;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keys.KeyEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a message to a keyed table, as far as it decides which of two changes wins.
 *
 * @param sequence in bytes that sort as its values do; null if the change wins whatever came before it
 */
record Change(ByteBuffer key, byte @Nullable [] sequence) {
    static List<Change> of(DecodedRows decoded, TableSnapshot table) {
        StructVector rows = decoded.rows();
        BytesVector keys = encode(rows, table.primaryKey().columns(), table);
        String sequenceBy = table.primaryKey().sequenceBy();
        BytesVector sequences = sequenceBy == null ? null : encode(rows, List.of(sequenceBy), table);
        return IntStream.range(0, rows.size())
                .mapToObj(row -> new Change(
                        ByteBuffer.wrap(keys.get(row)),
                        sequences == null || (decoded.deletes().get(row) && KeyEncoder.isNull(sequences, row))
                                ? null
                                : sequences.get(row)))
                .toList();
    }

    /** Whether this later change of the same key stands against an earlier one. */
    boolean overrides(Change earlier) {
        return sequence == null || earlier.sequence == null || Arrays.compareUnsigned(sequence, earlier.sequence) >= 0;
    }

    private static BytesVector encode(StructVector rows, List<String> columns, TableSnapshot table) {
        StructType schema = table.schema();
        List<Field> fields =
                columns.stream().map(name -> schema.field(schema.indexOf(name))).toList();
        return new KeyEncoder().encode(Conform.to(new StructType(fields), rows).children(), rows.size());
    }
}

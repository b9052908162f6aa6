package io.alluvium.internal.jobs.decode;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The columns of {@code --kafka-columns}. They are those of a dead letter, with an underscore in front. */
final class KafkaColumns {
    static final StructType SCHEMA =
            new StructType(Stream.of("topic", "partition", "offset", "timestamp", "key", "headers")
                    .map(name -> Field.nullable(
                            "_" + name, DeadLetters.SCHEMA.field(name).type()))
                    .toList());

    /** Those that hold a part of the message. */
    static final List<String> CONTENTS = List.of("_key", "_headers");

    private final StructVector columns = new StructVector(SCHEMA);

    static boolean areIn(StructType schema) {
        return schema.fields().containsAll(SCHEMA.fields());
    }

    static Problem withheld(String column) {
        return Problem.of("%s is not stored, as it could hold a field that is left out or masked.", column)
                .remedy("To store it, name it in %s or %s.", Option.COLUMNS, Option.SELECT);
    }

    static StructType addTo(StructType schema) {
        return new StructType(ImmutableList.copyOf(Iterables.concat(schema.fields(), SCHEMA.fields())));
    }

    StructVector addTo(StructVector rows, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, RowOrigins origins) {
        columns.clear();
        for (int row = 0; row < rows.size(); row++) {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(origins.of(row));
            Letters.appendOrigin(columns, record);
            Letters.appendHeaders(columns.child(5), record.headers());
            columns.endRow();
        }
        return Decoding.beside(rows, columns);
    }
}

package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.expressions.FieldPaths;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.changes.ChangeEvent;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Mismatch;
import io.alluvium.internal.schemas.rows.Rescue;
import io.alluvium.internal.table.TableSnapshot;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes no more of some messages than an expression reads, with the types that a table has for it. For one thread. */
final class FewFields {
    private final Decoding decoding;
    private final MessageDecoder decoder;
    private final @Nullable KafkaColumns kafkaColumns;
    private final RecordView view = new RecordView();
    private final SortedMap<Integer, Problem> faults = new TreeMap<>();
    private final RowOrigins origins = new RowOrigins();

    FewFields(Decoding decoding, TableSnapshot table, String topic, List<List<String>> paths) {
        this.decoding = decoding;
        DecoderSettings all = decoding.decoderFor(table);
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        paths.forEach(path -> names.add(path.get(0)));
        boolean ofKafka =
                decoding.kafkaColumns() && KafkaColumns.SCHEMA.names().stream().anyMatch(names::contains);
        kafkaColumns = ofKafka ? new KafkaColumns() : null;
        names.addAll(all.keys().columns());
        // No name at all would mean every field.
        names.add(Changes.DELETED_FIELD);
        // A whole number must not come to be spelt with a fraction because of an earlier message.
        DecoderSettings settings = all.withColumns(List.copyOf(names))
                .withoutColumns(List.of())
                .withNamedFields(paths)
                .withSequenceBy(null)
                .withEvolution(true)
                .withWidening(!all.format().infersTypes())
                .withRescue(Rescue.ALL);
        decoder = new MessageDecoder(
                settings, InputFields.of(decoding, table).schema().filter(field -> names.contains(field.name())));
        decoder.keyEncodings().addAll(new KnownKeys(table, topic, all.keys().format()).encodings());
    }

    /** The rows are valid until the next call. A value that does not fit its type is null. */
    StructVector decode(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        decoder.clear();
        faults.clear();
        int rows = 0;
        for (int index = 0; index < records.size(); index++) {
            try {
                int end = rows + decoder.decode(view.of(records.get(index)));
                if (!decoder.events().isEmpty() && decoder.events().get(0).kind() == ChangeEvent.Kind.TRUNCATE) {
                    throw new BadMessageException("It truncates its table, and so has no route.");
                }
                while (rows < end) {
                    origins.set(rows++, index);
                }
            } catch (BadMessageException e) {
                decoder.dropFrom(rows);
                faults.put(index, decoding.problemOf(e));
            }
        }
        return kafkaColumns == null ? decoder.rows() : kafkaColumns.addTo(decoder.rows(), records, origins);
    }

    /** The index of a row's record. */
    int sourceOf(int row) {
        return origins.of(row);
    }

    /** Why some records gave no rows, by their index. */
    SortedMap<Integer, Problem> faults() {
        return faults;
    }

    /** Why fields at these paths are null, by row. */
    Map<Integer, Problem> misfits(List<List<String>> paths) {
        Map<Integer, Problem> misfits = new HashMap<>();
        for (Mismatch found : decoder.mismatches()) {
            if (paths.stream().anyMatch(path -> FieldPaths.overlap(path, found.path()))) {
                misfits.putIfAbsent(found.row(), decoding.problemOf(found.fault()));
            }
        }
        return misfits;
    }

    BitSet deletes() {
        return decoder.deletes();
    }
}

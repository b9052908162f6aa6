package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Decodes a batch of records, and then filters and checks its rows in bulk. A message is taken or rejected whole, even
 * if it holds several rows. For one thread.
 */
public final class RowMaker {
    private final Decoding decoding;
    private final TableSnapshot table;
    private final Map<String, String> constraints;
    private final boolean keyed;
    private final List<String> filterOnly;
    private final MessageDecoder decoder;
    private final RecordView view = new RecordView();
    private final KafkaColumns kafkaColumns = new KafkaColumns();
    private final StructVector letters = new StructVector(DeadLetters.SCHEMA);
    private final SortedMap<Integer, String> rejections = new TreeMap<>();
    private StructVector kept = new StructVector(StructType.of());

    /** For each decoded row, the index of its record. */
    private int[] sources = new int[0];

    public RowMaker(Decoding decoding, TableSnapshot table) {
        this.decoding = decoding;
        this.table = table;
        constraints = table.constraints();
        keyed = !table.primaryKey().isEmpty();
        filterOnly = decoding.filterOnly();
        decoder = MessageDecoders.create(
                decoding.decoderFor(table.partitioning(), table.primaryKey(), table.settings()), table.schema());
        if (decoding.where() != null || !constraints.isEmpty()) {
            throw new io.alluvium.internal.errors.UsageException("Predicates are not supported.");
        }
    }

    /** Whether a later version of the table would make the same rows. */
    public boolean suits(TableSnapshot later) {
        return later.schema().equals(table.schema()) && later.properties().equals(table.properties());
    }

    /** Why records of the last batch became dead letters, by their index. */
    public SortedMap<Integer, String> rejections() {
        return rejections;
    }

    public DecodedRows make(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        int tombstones = decode(records);
        StructVector rows =
                decoding.kafkaColumns() ? kafkaColumns.addTo(decoder.rows(), records, sources) : decoder.rows();
        BitSet deletes = (BitSet) decoder.deletes().clone();
        BitSet dropped = new BitSet();
        dropped.andNot(deletes);
        int filtered = dropped.cardinality();
        if (keyed) {
            // The key's earlier row may have matched, and must not stay.
            deletes.or(dropped);
            dropped.clear();
        }
        if (!filterOnly.isEmpty()) {
            rows = Conform.to(Decoding.without(filterOnly, rows.schema()), rows);
        }
        letters.clear();
        rejections.forEach((index, reason) -> Letters.append(letters, records.get(index), reason));
        Tally tally =
                new Tally(records.size(), rows.size() - dropped.cardinality(), letters.size(), tombstones, filtered);
        return dropped.isEmpty()
                ? new DecodedRows(rows, deletes, letters, tally, constraints)
                : new DecodedRows(
                        keep(rows, dropped), keep(deletes, dropped, rows.size()), letters, tally, constraints);
    }

    /** Returns the number of tombstones that gave no row. */
    private int decode(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        decoder.clear();
        rejections.clear();
        int rows = 0;
        int tombstones = 0;
        for (int index = 0; index < records.size(); index++) {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(index);
            try {
                int end = rows + decoder.decode(view.of(record));
                if (end == rows && record.value() == null) {
                    tombstones++;
                }
                if (end > sources.length) {
                    sources = Arrays.copyOf(sources, 2 * end);
                }
                while (rows < end) {
                    sources[rows++] = index;
                }
            } catch (BadMessageException e) {
                rejections.put(index, e.getMessage());
            }
        }
        return tombstones;
    }

    private StructVector keep(StructVector rows, BitSet dropped) {
        BitSet wanted = (BitSet) dropped.clone();
        wanted.flip(0, rows.size());
        int[] selection = wanted.stream().toArray();
        if (!kept.schema().equals(rows.schema())) {
            kept = new StructVector(rows.schema());
        }
        kept.clear();
        kept.appendSelected(rows, selection, 0, selection.length);
        return kept;
    }

    private static BitSet keep(BitSet marks, BitSet dropped, int rows) {
        BitSet moved = new BitSet();
        int position = 0;
        for (int row = dropped.nextClearBit(0); row < rows && !marks.isEmpty(); row = dropped.nextClearBit(row + 1)) {
            moved.set(position++, marks.get(row));
        }
        return moved;
    }
}

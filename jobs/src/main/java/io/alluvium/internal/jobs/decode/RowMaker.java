package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.TruncateException;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.predicate.RowChecks;
import io.alluvium.internal.table.predicate.RowFilter;
import io.alluvium.internal.table.predicate.SqlPredicate;
import io.alluvium.internal.table.progress.Progress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a batch of records, and then filters and checks its rows in bulk. A message is taken or rejected whole, even
 * if it holds several rows. For one thread.
 */
public final class RowMaker {
    private final Decoding decoding;
    private final TableSnapshot table;
    private final Map<String, String> constraints;
    private final boolean keyed;
    private final boolean takesTruncate;
    private final List<String> filterOnly;
    private final MessageDecoder decoder;
    private final @Nullable RowFilter where;
    private final RowChecks checks;
    private final RecordView view = new RecordView();
    private final KafkaColumns kafkaColumns = new KafkaColumns();
    private final StructVector letters = new StructVector(DeadLetters.SCHEMA);
    private final SortedMap<Integer, String> rejections = new TreeMap<>();
    private boolean truncate;

    /** For each decoded row, the index of its record. */
    private int[] sources = new int[0];

    public RowMaker(Decoding decoding, TableSnapshot table, String topic) {
        this(decoding, table, true);
    }

    public static RowMaker forReplay(Decoding decoding, TableSnapshot table, String topic) {
        return new RowMaker(decoding, table, false);
    }

    public RowMaker(Decoding decoding, TableSnapshot table) {
        this(decoding, table, true);
    }

    private RowMaker(Decoding decoding, TableSnapshot table, boolean inOrder) {
        takesTruncate = inOrder && hasOneInput(table);
        this.decoding = decoding;
        this.table = table;
        constraints = table.constraints();
        keyed = !table.primaryKey().isEmpty();
        filterOnly = decoding.filterOnly();
        decoder = MessageDecoders.create(
                decoding.decoderFor(table.partitioning(), table.primaryKey(), table.settings()), table.schema());
        where = decoding.where() == null
                ? null
                : SqlPredicate.parse(decoding.where())
                        .bindLeniently(decoding.withAddedColumns(decoder.rows().schema()));
        checks = RowChecks.of(table);
    }

    /** For messages that are out of their order, among which a truncate is always bad. */
    public static RowMaker forReplay(Decoding decoding, TableSnapshot table) {
        return new RowMaker(decoding, table, false);
    }

    /** Whether a later version of the table would make the same rows. */
    public boolean suits(TableSnapshot later) {
        return later.schema().equals(table.schema())
                && later.properties().equals(table.properties())
                && hasOneInput(later) == takesTruncate;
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
        BitSet dropped = misses(rows);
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
        rejectViolations(rows, deletes, dropped);
        letters.clear();
        rejections.forEach((index, reason) -> Letters.append(letters, records.get(index), reason));
        Tally tally = new Tally(records.size(), rows.size(), letters.size(), tombstones, filtered);
        return new DecodedRows(truncate, rows, deletes, letters, tally, constraints).without(dropped);
    }

    /** Returns the number of tombstones that gave no row. */
    private int decode(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        decoder.clear();
        rejections.clear();
        truncate = false;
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
                if (e instanceof TruncateException && takesTruncate) {
                    decoder.clear();
                    rows = 0;
                    truncate = true;
                } else {
                    rejections.put(index, e.getMessage());
                }
            }
        }
        return tombstones;
    }

    private void rejectViolations(StructVector rows, BitSet deletes, BitSet dropped) {
        int rejected = rejections.size();
        checks.violations(rows).forEach(violation -> {
            if (!dropped.get(violation.row()) && !deletes.get(violation.row())) {
                rejections.putIfAbsent(sources[violation.row()], violation.reason());
            }
        });
        if (rejections.size() > rejected) {
            for (int row = 0; row < rows.size(); row++) {
                if (rejections.containsKey(sources[row])) {
                    dropped.set(row);
                }
            }
        }
    }

    private BitSet misses(StructVector rows) {
        if (where == null) {
            return new BitSet();
        }
        BitSet misses = where.matches(rows);
        misses.flip(0, rows.size());
        return misses;
    }

    /** Only then is a truncate in order with every other change. */
    private static boolean hasOneInput(TableSnapshot table) {
        return Progress.pipelines(table).stream()
                        .flatMap(pipeline -> new Progress(table, pipeline).positions().keySet().stream())
                        .distinct()
                        .count()
                == 1;
    }
}

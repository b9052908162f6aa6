package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.expressions.SqlPredicate;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.changes.KeyEncoding;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.TruncateException;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.partition.PartitionCount;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.rows.RowChecks;
import io.alluvium.internal.table.write.TableWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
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
    private final DecoderSettings settings;
    private final KnownKeys knownKeys;
    private final RowChecks checks;
    private final RecordView view = new RecordView();
    private final KafkaColumns kafkaColumns = new KafkaColumns();
    private final StructVector letters = new StructVector(DeadLetters.SCHEMA);
    private final SortedMap<Integer, String> rejections = new TreeMap<>();
    private MessageDecoder decoder;
    private @Nullable RowFilter where;
    private boolean truncate;

    /** For each decoded row, the index of its record. */
    private int[] sources = new int[0];

    public RowMaker(Decoding decoding, TableSnapshot table, String topic) {
        this(decoding, table, topic, true);
    }

    private RowMaker(Decoding decoding, TableSnapshot table, String topic, boolean inOrder) {
        takesTruncate = inOrder && hasOneInput(table);
        this.decoding = decoding;
        this.table = table;
        constraints = table.constraints();
        keyed = !table.primaryKey().isEmpty();
        filterOnly = decoding.filterOnly();
        settings = decoding.decoderFor(table.partitioning(), table.primaryKey(), table.settings());
        knownKeys = new KnownKeys(table, topic, settings.keyFormat());
        startOver(table.schema(), knownKeys.encodings());
        checks = RowChecks.of(table);
    }

    /** For messages that are out of their order, among which a truncate is always bad. */
    public static RowMaker forReplay(Decoding decoding, TableSnapshot table, String topic) {
        new WholeRows(decoding, table).checkOptions();
        return new RowMaker(decoding, table, topic, false);
    }

    /** A maker for a later version of the table, which is this one if that would make the same rows. */
    public RowMaker following(TableSnapshot later) {
        if (later.schema().equals(table.schema())
                && later.properties().equals(table.properties())
                && hasOneInput(later) == takesTruncate) {
            return this;
        }
        new WholeRows(decoding, later).checkOptions();
        RowMaker next = new RowMaker(decoding, later, knownKeys.topic());
        next.decoder.keyEncodings().addAll(decoder.keyEncodings());
        return next;
    }

    /** Refuses a {@code --where} or {@code --columns} that names a field which neither the table nor these have. */
    public void checkNames(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        NamedFields names = NamedFields.of(decoding, table);
        if (names.needSample(table)) {
            names.check(new Sample(records));
        }
    }

    /** The properties by which the table is to remember what the messages so far have shown. */
    public Map<String, String> learnt() {
        return keyed ? knownKeys.toRemember(decoder.keyEncodings()) : Map.of();
    }

    /** What the user should know of how fields are stored. */
    public List<String> takeNotices() {
        return decoder.takeNotices();
    }

    /** Why records of the last batch became dead letters, by their index. */
    public SortedMap<Integer, String> rejections() {
        return rejections;
    }

    public DecodedRows make(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        StructType before = decoder.rows().schema();
        Map<Integer, String> broken = new HashMap<>();
        while (true) {
            int known = broken.size();
            DecodedRows made = make(records, broken);
            if (broken.size() == known || decoder.rows().schema().equals(before)) {
                return made;
            }
            // A message that broke a rule may have brought columns, which it must not leave behind.
            startOver(before, decoder.keyEncodings());
        }
    }

    private void startOver(StructType columns, Set<KeyEncoding> keyEncodings) {
        decoder = MessageDecoders.create(settings, columns);
        decoder.keyEncodings().addAll(keyEncodings);
        where = decoding.where() == null
                ? null
                : SqlPredicate.parse(decoding.where())
                        .bindLeniently(decoding.withAddedColumns(decoder.rows().schema()));
    }

    /** @param broken the records whose rows break a rule of the table: those in it are skipped, and others added */
    private DecodedRows make(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, Map<Integer, String> broken) {
        int tombstones = decode(records, broken);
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
        rejectViolations(rows, deletes, dropped, broken);
        letters.clear();
        rejections.forEach((index, reason) -> Letters.append(letters, records.get(index), reason));
        Tally tally = new Tally(records.size(), rows.size(), letters.size(), tombstones, filtered);
        return new DecodedRows(truncate, rows, deletes, letters, tally, constraints).without(dropped);
    }

    /** Returns the number of tombstones that gave no row. */
    private int decode(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, Map<Integer, String> skipped) {
        decoder.clear();
        rejections.clear();
        truncate = false;
        int rows = 0;
        int tombstones = 0;
        for (int index = 0; index < records.size(); index++) {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(index);
            if (!skipped.isEmpty() && skipped.containsKey(index)) {
                continue;
            }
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

    private void rejectViolations(StructVector rows, BitSet deletes, BitSet dropped, Map<Integer, String> broken) {
        IntPredicate isStored = row -> !dropped.get(row) && !deletes.get(row);
        checks.violations(rows).forEach(violation -> {
            if (isStored.test(violation.row())) {
                broken.putIfAbsent(sources[violation.row()], violation.reason());
            }
        });
        if (rows.size() > TableWriter.MAX_OPEN_PARTITIONS
                && !table.partitioning().isEmpty()) {
            rejectScattered(rows, isStored, broken);
        }
        rejections.putAll(broken);
        for (int row = 0; row < rows.size() && !broken.isEmpty(); row++) {
            if (broken.containsKey(sources[row])) {
                dropped.set(row);
            }
        }
    }

    /** A commit takes a message whole, and makes a file for each of its partitions. */
    private void rejectScattered(StructVector rows, IntPredicate isStored, Map<Integer, String> broken) {
        for (int from = 0, to = 0; from < rows.size(); from = to) {
            while (to < rows.size() && sources[to] == sources[from]) {
                to++;
            }
            if (to - from > TableWriter.MAX_OPEN_PARTITIONS) {
                int[] stored = IntStream.range(from, to).filter(isStored).toArray();
                StructVector own = new StructVector(rows.schema());
                own.appendSelected(rows, stored, 0, stored.length);
                if (new PartitionCount(table.partitioning()).add(own) > TableWriter.MAX_OPEN_PARTITIONS) {
                    broken.putIfAbsent(
                            sources[from],
                            "The message's rows fall into more than "
                                    + TableWriter.MAX_OPEN_PARTITIONS + " partitions of " + table.partitioning()
                                    + ", which is the limit of one commit. Send them as several messages.");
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

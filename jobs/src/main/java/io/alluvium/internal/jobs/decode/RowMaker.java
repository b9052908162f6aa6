package io.alluvium.internal.jobs.decode;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.TypeConflictException;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.changes.ChangeEvent;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.changes.KeyEncoding;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.Mismatch;
import io.alluvium.internal.schemas.rows.Rescue;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.table.ChangeMode;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.rows.FilledColumns;
import io.alluvium.internal.table.rows.Misfit;
import io.alluvium.internal.table.rows.RowFacts;
import io.alluvium.internal.table.rows.RowStage;
import io.alluvium.internal.table.rows.ShapedRows;
import io.alluvium.internal.table.rows.StagedRows;
import io.alluvium.internal.table.rows.Trait;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a batch of records, and passes its rows through the {@link RowStage}. A message is taken or rejected whole, even
 * if it holds several rows. For one thread.
 */
public final class RowMaker {
    private final Decoding decoding;
    private final TableSnapshot table;
    private final DecoderSettings settings;
    private final KnownKeys knownKeys;
    private final boolean enveloped;
    private final boolean showsValues;
    private final EventRules rules;
    private final ChangeFacts facts;
    private final SourceWatch source;
    private final LackingColumns lacking;
    private final InputFields inputs;

    /** Whether SQL reads the fields, so that not every type will do for them, and not every value is needed. */
    private final boolean hasSql;

    private final @Nullable EventColumns eventColumns;
    private final RecordView view = new RecordView();
    private final RowOrigins origins = new RowOrigins();
    private final KafkaColumns kafkaColumns = new KafkaColumns();
    private final StructVector letters = new StructVector(DeadLetters.SCHEMA);
    private final SortedMap<Integer, Problem> faults = new TreeMap<>();
    private final Set<Problem> notices = new LinkedHashSet<>();
    private RowStage stage;
    private MessageDecoder decoder;

    /** The decoder's rows, which are another object once a message has changed their schema. */
    private StructVector admitted;

    /** The version that has what the rows so far need, or null if this maker may not change the table. */
    private @Nullable TableSnapshot prepared;

    /** The columns of all rows so far, if the table may have to widen for later ones. */
    private StructType made = StructType.of();

    /** For a look at what messages would give. */
    public RowMaker(Decoding decoding, TableSnapshot table, String topic) {
        this(decoding, table, topic, table.schema(), true);
    }

    private RowMaker(Decoding options, TableSnapshot table, String topic, StructType known, boolean inOrder) {
        this.table = table;
        decoding = options.forTable(table);
        boolean keyed = !table.primaryKey().isEmpty();
        boolean appendsAll = decoding.changes() == ChangeMode.APPEND;
        stage = new RowStage(table, decoding.shaping(table), known);
        inputs = new InputFields(decoding, table, stage.fields());
        hasSql = decoding.where() != null || decoding.reshaping().select() != null;
        DecoderSettings strict = inputs.settings().notingAbsences(FilledColumns.hasDefaults(table));
        settings = hasSql && !decoding.reshaping().rescues() ? strict.withRescue(Rescue.VALUES) : strict;
        knownKeys = new KnownKeys(table, topic, settings.keys().format());
        rules = new EventRules(
                keyed, appendsAll, decoding.hasSourceColumns(), inOrder ? EventRules.inputsOf(table) : Set.of());
        enveloped = !settings.format().equals(MessageFormats.plain(settings.format()));
        showsValues = decoding.showsValues();
        facts = new ChangeFacts(rules);
        source = new SourceWatch(SourceHistory.of(table, topic), settings.keys());
        lacking = new LackingColumns(table, topic);
        eventColumns = decoding.hasSourceColumns()
                ? new EventColumns(table, topic, !appendsAll, decoding::problemOf, notices::add)
                : null;
        startOver(inputs.withMark(), knownKeys.encodings());
        stage.source().notices().forEach(notice -> notices.add(Problem.of(notice)));
        decoding.withheld(table.primaryKey()).forEach(column -> notices.add(KafkaColumns.withheld(column)));
        inputs.awaitedType().ifPresent(notices::add);
    }

    /** @param known the table's schema when the job began */
    public static RowMaker forIngest(Decoding decoding, TableSnapshot table, String topic, StructType known) {
        new SuppliedColumns(decoding, table).checkOptions();
        return new RowMaker(decoding, table, topic, known, true).preparingTable();
    }

    /** For messages that are out of their order, among which a truncate is always bad. */
    public static RowMaker forReplay(Decoding decoding, TableSnapshot table, String topic) {
        new SuppliedColumns(decoding, table).checkOptions();
        return new RowMaker(decoding, table, topic, table.schema(), false);
    }

    /** Lets this maker commit the {@link TableNeeds} of the records that it is given. */
    @CanIgnoreReturnValue
    public RowMaker preparingTable() {
        prepared = table;
        return this;
    }

    /** A maker for a later version of the table, which is this one if that would make the same rows. */
    public RowMaker following(TableSnapshot later) {
        boolean suits = stage.suits(later)
                && later.properties().equals(table.properties())
                && EventRules.inputsOf(later).equals(rules.inputs());
        return suits ? this : renewed(later);
    }

    /** A maker for a later version of the table, which knows what this one does, and holds no rows. */
    public RowMaker renewed(TableSnapshot later) {
        RowMaker next =
                forIngest(decoding, later, knownKeys.topic(), stage.source().schema());
        next.decoder.keyEncodings().addAll(decoder.keyEncodings());
        next.made = made;
        if (eventColumns != null && next.eventColumns != null) {
            next.eventColumns.follow(eventColumns);
        }
        return next;
    }

    /** Refuses an option that names a field which neither the table nor these have. */
    public void checkNames(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        NamedFields names = NamedFields.of(decoding, table);
        if (names.needSample(table)) {
            names.check(new Sample(records));
        }
    }

    /** The properties by which the table is to remember what the messages so far have shown. */
    public Map<String, String> learnt() {
        if (!rules.keyed() && eventColumns == null) {
            return Map.of();
        }
        Map<String, String> properties = new HashMap<>(lacking.learnt());
        if (rules.keyed()) {
            properties.putAll(knownKeys.toRemember(decoder.keyEncodings()));
        }
        if (eventColumns != null) {
            properties.putAll(eventColumns.learnt());
        }
        return properties;
    }

    /**
     * The property that holds the form of the source at the sample's oldest event, unless the table knows one. Without it
     * a writer whose partitions begin after a change would not notice that.
     */
    public Map<String, String> firstForm(Supplier<Sample> sample) {
        if (!settings.format().holdsChanges() || !source.history().forms().isEmpty()) {
            return Map.of();
        }
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record :
                sample.get().oldestFirst().records()) {
            try {
                decode(List.of(record), Map.of());
            } catch (AlluviumException e) {
                // The job reports it when it gets there.
                break;
            }
            if (!source.history().forms().isEmpty()) {
                return source.history().toProperty();
            }
        }
        return Map.of();
    }

    /** What the user should know of how fields are stored, and of what events lack. */
    public List<Problem> notices() {
        List<Problem> drained = ImmutableList.copyOf(Iterables.concat(notices, decoder.drainNotices()));
        notices.clear();
        return drained;
    }

    /** Why records of the last batch became dead letters, by their index. */
    public SortedMap<Integer, Problem> faults() {
        return faults;
    }

    /** @param records of one partition, unless the rows are only looked at */
    public DecodedRows make(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        StructType before = decoder.rows().schema();
        Map<Integer, Problem> broken = new HashMap<>();
        while (true) {
            int known = broken.size();
            int tombstones = decode(records, broken);
            StagedRows staged = check(shape(records));
            broken.putAll(staged.faults());
            StructType fields = decoder.rows().schema();
            boolean taken = broken.size() == known || fields.equals(before);
            if (taken && prepared != null && !records.isEmpty() && !inputs.agreeOn(fields, prepared.table())) {
                taken = false;
                before = inputs.schema();
                broken.clear();
            }
            lacking.endBatch(taken);
            if (taken) {
                faults.putAll(broken);
                letters.clear();
                faults.forEach(
                        (index, fault) -> Letters.append(letters, records.get(index), fault.toString(), showsValues));
                int rows = staged.rows().size()
                        - staged.facts().rows(Trait.FORMER_KEY).cardinality();
                Tally tally = new Tally(records.size(), rows, letters.size(), tombstones, staged.filtered());
                return new DecodedRows(staged, letters, tally, source.drainRemarks());
            }
            // A message that broke a rule may have brought columns, which it must not leave behind.
            startOver(before, decoder.keyEncodings());
        }
    }

    private void startOver(StructType columns, Set<KeyEncoding> keyEncodings) {
        try {
            decoder = new MessageDecoder(settings, columns);
        } catch (TypeConflictException e) {
            throw TableNeeds.withWaysOut(e);
        }
        admitted = decoder.rows();
        decoder.keyEncodings().addAll(keyEncodings);
        decoder.onSchema(schema ->
                lacking.seeSchema(inputs.underAllNames(schema), decoder.rows().size()));
    }

    private ShapedRows shape(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        StructVector rows = decoder.rows();
        // Plain rows that are appended are spared the search, unless they show that they are flattened events.
        boolean mayHoldStandIns = rules.keyed() || enveloped || rows.schema().indexOf(Changes.DELETED_FIELD) >= 0;
        RowFacts known = facts.of(decoder, mayHoldStandIns).absent(decoder.drainAbsences());
        if (rules.keyed() && rows.size() > 0) {
            lacking.addTo(known, rows.size());
            origins.addTo(known, records, rows.size());
        }
        rows = rules.appendsAll() ? ChangeFacts.withoutStandIns(rows) : rows;
        rows = eventColumns == null ? rows : eventColumns.addTo(rows);
        rows = decoding.kafkaColumns() ? kafkaColumns.addTo(rows, records, origins) : rows;
        return stage.shaper().apply(rows, known, Lists.transform(decoder.mismatches(), this::misfit));
    }

    private Misfit misfit(Mismatch found) {
        return new Misfit(found.row(), found.path(), found.json(), problemOf(found.fault()));
    }

    private Problem problemOf(BadMessageException fault) {
        return TableNeeds.withWaysOut(decoding.problemOf(fault));
    }

    private StagedRows check(ShapedRows shaped) {
        if (prepared != null && shaped.rows().size() > 0) {
            prepare(prepared, shaped.rows().schema());
        }
        return stage.check(shaped, origins::of);
    }

    private void prepare(TableSnapshot known, StructType rows) {
        TableSnapshot ready = known;
        if (decoding.widens()) {
            StructType columns = stage.source().toTable(rows);
            ready = TableNeeds.widened(known, made, columns);
            made = TableNeeds.holding(made, columns, true).orElse(columns);
        }
        ready = facts.truncatesByPosition() ? TableNeeds.withSourceColumns(ready) : ready;
        if (ready.version() != known.version()) {
            prepared = ready;
            stage = stage.following(ready);
        }
    }

    /**
     * Returns the number of tombstones that gave no row.
     *
     * @param skipped the records whose rows break a rule of the table
     */
    @CanIgnoreReturnValue
    private int decode(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, Map<Integer, Problem> skipped) {
        decoder.clear();
        faults.clear();
        forget(0);
        source.beginBatch();
        int tombstones = 0;
        boolean together = skipped.isEmpty();
        for (int from = 0; from < records.size(); from += RecordView.GROUP) {
            int to = Math.min(records.size(), from + RecordView.GROUP);
            int rows = decoder.rows().size();
            view.prefetch(records, from, to);
            // What has spoilt one group is likely in the next too.
            together = together
                    && !facts.hasFormerKey(records, from, to)
                    && decoder.decodeAll(view.from(records, from), to - from);
            if (together) {
                origins.setEach(rows, from, to);
            } else {
                tombstones += decodeEach(records, from, to, skipped);
            }
        }
        return tombstones;
    }

    private int decodeEach(
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int from, int to, Map<Integer, Problem> skipped) {
        int rows = decoder.rows().size();
        int tombstones = 0;
        for (int index = from; index < to; index++) {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(index);
            if (!skipped.isEmpty() && skipped.containsKey(index)) {
                continue;
            }
            try {
                decode(record);
                int end = decoder.rows().size();
                if (end == rows && record.value() == null) {
                    tombstones++;
                }
                while (rows < end) {
                    origins.set(rows++, index);
                }
            } catch (BadMessageException e) {
                decoder.dropFrom(rows);
                forget(rows);
                faults.put(index, problemOf(e));
            } catch (AlluviumException e) {
                throw TableNeeds.withWaysOut(e);
            }
        }
        return tombstones;
    }

    private void decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) throws BadMessageException {
        Message message = view.of(record);
        facts.addFormerKey(record, decoder);
        decoder.decode(message);
        if (hasSql && decoder.rows() != admitted) {
            inputs.admit(admitted.schema(), decoder.rows().schema(), stage);
        }
        List<ChangeEvent> events = decoder.events();
        for (int index = 0; index < events.size(); index++) {
            ChangeEvent event = events.get(index);
            facts.add(record, event);
            if (eventColumns != null) {
                eventColumns.append(record, event);
            }
            // A truncate has no key, whatever its table has.
            if (event.shape() != null && event.kind() != ChangeEvent.Kind.TRUNCATE) {
                source.see(record, event, event.shape(), decoder.keyNames(message));
            }
        }
        if (hasSql) {
            admitted = decoder.rows();
        }
    }

    private void forget(int firstRow) {
        facts.dropFrom(firstRow);
        if (eventColumns != null) {
            eventColumns.dropFrom(firstRow);
        }
    }
}

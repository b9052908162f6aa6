package io.alluvium.internal.jobs.decode;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.changes.ChangeEvent;
import io.alluvium.internal.schemas.changes.SourceShape;
import io.alluvium.internal.schemas.changes.StandIns;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.table.rows.RowFacts;
import io.alluvium.internal.table.rows.Trait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Gathers what the messages of a batch say besides their rows, as the {@link RowFacts} that a table goes by. */
final class ChangeFacts {
    /** In a table of every change, the columns that are null because the source left their values out. */
    static final Field UNCHANGED = Field.nullable("_unchanged", new ArrayType(PrimitiveType.STRING, true));

    /** Debezium sends a change of the key as a delete and a create, each with the other's key in a header. */
    private static final String NEW_KEY = "__debezium.newkey";

    private static final String OLD_KEY = "__debezium.oldkey";

    private final EventRules rules;
    private final Map<Trait, BitSet> traits = new EnumMap<>(Trait.class);

    /** The rows that PostgreSQL may have sent without their large values. */
    private final IdentityHashMap<SourceShape, BitSet> incomplete = new IdentityHashMap<>();

    ChangeFacts(EventRules rules) {
        this.rules = rules;
    }

    /** Puts the key that the record's row had before in front of that row. */
    void addFormerKey(ConsumerRecord<?, ?> record, MessageDecoder decoder) {
        Header former = formerKey(record);
        if (former != null && former.value() != null && record.value() != null && decoder.decodeKey(former.value())) {
            mark(Trait.FORMER_KEY, decoder.rows().size() - 1);
        }
    }

    boolean hasFormerKey(List<? extends ConsumerRecord<?, ?>> records, int from, int to) {
        for (int index = from; index < to && rules.keyed(); index++) {
            if (formerKey(records.get(index)) != null) {
                return true;
            }
        }
        return false;
    }

    void add(ConsumerRecord<?, ?> record, ChangeEvent event) throws BadMessageException {
        rules.check(record, event);
        int row = event.from();
        switch (event.kind()) {
            case SNAPSHOT, CREATE -> mark(Trait.CREATE, row);
            case UPDATE -> mark(Trait.UPDATE, row);
            case TOMBSTONE -> mark(Trait.TOMBSTONE, row);
            case DELETE -> {
                if (rules.hasOneInput() && record.headers().lastHeader(NEW_KEY) != null) {
                    mark(Trait.MOVES, row);
                }
            }
            case TRUNCATE -> {
                if (!rules.appendsAll()) {
                    mark(rules.truncate(record), row);
                }
            }
        }
        boolean changesRow = event.kind() == ChangeEvent.Kind.UPDATE
                || (event.kind() == ChangeEvent.Kind.CREATE && record.headers().lastHeader(OLD_KEY) != null);
        if (changesRow && !event.hasBefore() && event.shape() != null) {
            incomplete.computeIfAbsent(event.shape(), shape -> new BitSet()).set(row);
        }
    }

    void dropFrom(int row) {
        if (row == 0) {
            incomplete.clear();
        }
        Iterables.concat(traits.values(), incomplete.values())
                .forEach(rows -> rows.clear(row, Math.max(row, rows.length())));
    }

    boolean truncatesByPosition() {
        return !traits.getOrDefault(Trait.TRUNCATE_BELOW, new BitSet()).isEmpty();
    }

    /** @param mayHoldStandIns false to spare rows that cannot be Debezium's the search */
    RowFacts of(MessageDecoder decoder, boolean mayHoldStandIns) {
        if (rules.appendsAll()) {
            return new RowFacts();
        }
        StructVector rows = decoder.rows();
        RowFacts facts = RowFacts.deleting(decoder.deletes());
        traits.forEach(facts::mark);
        if (mayHoldStandIns) {
            StandIns.in(rows).forEach((column, found) -> {
                found.andNot(decoder.deletes());
                facts.standIns(column, found);
            });
        }
        incomplete.forEach((shape, updates) -> {
            for (String column : shape.silentIn(rows.schema())) {
                BitSet nulls = (BitSet) updates.clone();
                nulls.and(rows.child(column).nulls());
                facts.doubtfulNulls(column, nulls);
            }
        });
        return facts;
    }

    /** For a table of every change, which has no row to take a value from: null for each stand-in, and a list of them. */
    static StructVector withoutStandIns(StructVector rows) {
        Map<String, BitSet> found = StandIns.in(rows);
        if (found.isEmpty()) {
            return rows;
        }
        List<Vector> columns = new ArrayList<>(rows.children());
        found.forEach((name, standIns) -> {
            Vector cleared = Vector.of(rows.child(name).type());
            for (int row = 0; row < rows.size(); row++) {
                if (standIns.get(row)) {
                    cleared.appendNull();
                } else {
                    cleared.appendRange(rows.child(name), row, row + 1);
                }
            }
            columns.set(rows.schema().indexOf(name), cleared);
        });
        Vector unchanged = Vector.of(UNCHANGED.type());
        for (int row = 0; row < rows.size(); row++) {
            int index = row;
            List<String> names = List.copyOf(
                    Maps.filterValues(found, standIns -> standIns.get(index)).keySet());
            Values.append(unchanged, names.isEmpty() ? null : names);
        }
        columns.add(unchanged);
        return new StructVector(rows.schema().plus(UNCHANGED), columns, rows.size());
    }

    private @Nullable Header formerKey(ConsumerRecord<?, ?> record) {
        return (rules.keyed() && rules.hasOneInput()) ? record.headers().lastHeader(OLD_KEY) : null;
    }

    private void mark(Trait trait, int row) {
        traits.computeIfAbsent(trait, absent -> new BitSet()).set(row);
    }
}

package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.MapKeys;
import java.util.List;

/** The readers of values that are made of other values. */
final class NestedReaders {
    private NestedReaders() {}

    /** Runs a step per field of the writer, then one per column that the writer lacks. */
    static final class Records extends ValueReader {
        private final StructVector out;
        private final ValueReader[] steps;
        private final List<String> names;

        Records(StructVector out, List<ValueReader> steps, List<String> names) {
            this.out = out;
            this.steps = steps.toArray(ValueReader[]::new);
            this.names = names;
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            ValueReader[] all = steps;
            int step = 0;
            try {
                for (; step < all.length; step++) {
                    all[step].read(input);
                }
            } catch (BadMessageException e) {
                throw e.within(names.get(step));
            }
            out.endRow();
        }
    }

    static final class Nulls extends ValueReader {
        private final Vector out;

        Nulls(Vector out) {
            this.out = out;
        }

        @Override
        public void read(AvroInput input) {
            out.appendNull();
        }
    }

    static final class Unions extends ValueReader {
        private final ValueReader[] branches;

        Unions(List<ValueReader> branches) {
            this.branches = branches.toArray(ValueReader[]::new);
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            branches[input.readIndex(branches.length)].read(input);
        }
    }

    /** Arrays, and maps as arrays of entries. */
    static final class Lists extends ValueReader {
        private final ListVector out;
        private final ValueReader items;
        private final GrowingRows batch;
        private final int width;

        Lists(ListVector out, ValueReader items, GrowingRows batch) {
            this.out = out;
            this.items = items;
            this.batch = batch;
            width = Evolution.width(out.type());
        }

        @Override
        public void read(AvroInput input) throws BadMessageException {
            for (long count = input.readItemCount(); count > 0; count = input.readItemCount()) {
                batch.spend(count, width);
                for (int item = 0; item < count; item++) {
                    items.read(input);
                }
            }
            out.endList();
        }
    }

    static ValueReader maps(ListVector out, Plan values, GrowingRows batch) {
        StructVector entries = (StructVector) out.elements();
        BytesVector keys = (BytesVector) entries.child(0);
        List<ValueReader> steps = List.of(new ScalarReaders.Strings(keys), values.bind(entries.child(1)));
        ValueReader lists = new Lists(out, new Records(entries, steps, List.of("key", "value")), batch);
        return ValueReader.of(input -> {
            int first = keys.size();
            lists.read(input);
            MapKeys.requireDistinct(keys, first);
        });
    }
}

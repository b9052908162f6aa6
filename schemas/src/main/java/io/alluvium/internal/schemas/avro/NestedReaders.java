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
import java.util.function.Function;
import org.apache.avro.Schema;

/** The readers of values that are made of other values. */
final class NestedReaders {
    private NestedReaders() {}

    /** Runs a step per field of the writer, then one per column that the writer lacks. One without a name gives its own. */
    static ValueReader records(StructVector out, List<ValueReader> readers, List<String> names) {
        ValueReader[] steps = readers.toArray(ValueReader[]::new);
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                ValueReader[] all = steps;
                int step = 0;
                try {
                    for (; step < all.length; step++) {
                        all[step].read(input);
                    }
                } catch (BadMessageException e) {
                    throw names.get(step).isEmpty() ? e : e.within(names.get(step));
                }
                out.endRow();
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                for (ValueReader step : steps) {
                    step.readEach(inputs);
                }
                out.endRows(inputs.count());
            }
        };
    }

    static ValueReader nulls(Vector out) {
        return new Nulls(out);
    }

    static ValueReader unions(Schema union, ValueReader nulls, Function<Schema, ValueReader> others) {
        ValueReader[] branches = union.getTypes().stream()
                .map(branch -> AvroSchemas.isAlwaysNull(branch) ? nulls : others.apply(branch))
                .toArray(ValueReader[]::new);
        int valueBranch = branches.length == 2 && branches[0] instanceof Nulls ? 1 : 0;
        boolean optional = branches.length == 2 && branches[1 - valueBranch] instanceof Nulls;
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                branches[input.readIndex(branches.length)].read(input);
            }

            @Override
            void readEach(AvroInputs inputs) throws BadMessageException {
                long[] chosen = inputs.readLongs();
                long differences = 0;
                for (int index = 0; index < inputs.count(); index++) {
                    AvroInputs.require(chosen[index] >= 0 && chosen[index] < branches.length);
                    differences |= chosen[index] ^ chosen[0];
                }
                if (differences == 0) {
                    branches[(int) chosen[0]].readEach(inputs);
                } else if (optional && branches[valueBranch] instanceof ColumnReader values) {
                    inputs.readOrNull(valueBranch, values);
                } else {
                    for (int index = 0; index < inputs.count(); index++) {
                        inputs.read(index, branches[(int) chosen[index]]);
                    }
                }
            }
        };
    }

    /** Sets one field of a struct, and no other. */
    static ValueReader branch(StructVector out, String name, Plan plan) {
        Vector chosen = out.child(name);
        ValueReader reader = plan.bind(chosen);
        Vector[] others =
                out.children().stream().filter(child -> child != chosen).toArray(Vector[]::new);
        return ValueReader.of(input -> {
            reader.read(input);
            for (Vector other : others) {
                other.appendNull();
            }
            out.endRow();
        });
    }

    /** Arrays, and maps as arrays of entries. */
    static ValueReader lists(ListVector out, ValueReader items, GrowingRows batch) {
        int width = Evolution.width(out.type());
        return new ValueReader() {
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
        };
    }

    static ValueReader maps(ListVector out, Plan values, GrowingRows batch) {
        StructVector entries = (StructVector) out.elements();
        BytesVector keys = (BytesVector) entries.child(0);
        List<ValueReader> steps = List.of(ScalarReaders.strings(keys), values.bind(entries.child(1)));
        ValueReader lists = lists(out, records(entries, steps, List.of("key", "value")), batch);
        return ValueReader.of(input -> {
            int first = keys.size();
            lists.read(input);
            MapKeys.requireDistinct(keys, first);
        });
    }

    private static final class Nulls extends ValueReader {
        private final Vector out;

        Nulls(Vector out) {
            this.out = out;
        }

        @Override
        public void read(AvroInput input) {
            out.appendNull();
        }

        @Override
        void readEach(AvroInputs inputs) {
            out.appendNulls(inputs.count());
        }
    }
}

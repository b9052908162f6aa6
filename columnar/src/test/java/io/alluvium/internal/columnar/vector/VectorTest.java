package io.alluvium.internal.columnar.vector;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.StructType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class VectorTest {
    @Property(seed = "10", tries = 200, shrinking = ShrinkingMode.OFF)
    void aVectorBehavesAsAListOfItsRows(@ForAll long seed) {
        Random random = new Random(seed);
        StructVector source = RandomRows.rows(random, RandomRows.schema(random), 40);
        List<List<Object>> sourceRows = Rows.toList(source);
        StructVector vector = new StructVector(source.schema());
        List<List<Object>> model = new ArrayList<>();
        for (int step = 0; step < 12; step++) {
            int from = random.nextInt(20);
            int to = from + random.nextInt(20);
            int[] selection = random.ints(40, 0, 40).toArray();
            switch (random.nextInt(3)) {
                case 0 -> {
                    vector.appendRange(source, from, to);
                    model.addAll(sourceRows.subList(from, to));
                }
                case 1 -> {
                    vector.appendSelected(source, selection, from, to);
                    for (int index = from; index < to; index++) {
                        model.add(sourceRows.get(selection[index]));
                    }
                }
                default -> {
                    vector.truncate(random.nextInt(model.size() + 1));
                    model.subList(vector.size(), model.size()).clear();
                }
            }
        }

        assertThat(Rows.toList(vector)).isEqualTo(model);
        assertThat(vector.retainedBytes()).isGreaterThanOrEqualTo(vector.usedBytes(0, vector.size()));
    }

    @Test
    void truncatingDropsTheHalfOfARowThatWasBegun() {
        StructType schema = StructType.of(nullable("name", STRING), nullable("ids", new ArrayType(LONG, true)));
        StructVector rows = Rows.of(schema, List.of("a", List.of(1L)));
        rows.child(0).appendNull();
        ((ListVector) rows.child(1)).elements().appendNull();

        rows.truncate(1);
        Values.append(rows, List.of("b", List.of(2L)));

        assertThat(Rows.toList(rows)).containsExactly(List.of("a", List.of(1L)), List.of("b", List.of(2L)));
    }

    @Property(seed = "11")
    void everyTimestampSurvivesBecomingAnObject(@ForAll long micros) {
        LongVector vector = (LongVector) Vector.of(TIMESTAMP);

        Values.append(vector, Values.instant(micros));

        assertThat(vector.get(0)).isEqualTo(micros);
    }

    @Test
    void anInstantBeyondATimestampsRangeDoesNotWrapAround() {
        assertThatThrownBy(() -> Values.micros(Instant.MAX)).isInstanceOf(ArithmeticException.class);
    }

    @Test
    void aCopyAndASelectionOutliveTheRowsThatTheyWereMadeOf() {
        StructVector rows = new StructVector(StructType.of(nullable("n", LONG)));
        List.of(1L, 2L, 3L).forEach(n -> Values.append(rows, List.of(n)));

        StructVector copy = rows.copy(1, 3);
        StructVector selection = rows.select(new int[] {2, 0, 2});
        rows.clear();

        assertThat(Rows.toList(copy)).containsExactly(List.of(2L), List.of(3L));
        assertThat(Rows.toList(selection)).containsExactly(List.of(3L), List.of(1L), List.of(3L));
    }

    @Test
    void thePathOfEachLeafLeadsToItsValues() {
        StructType home = StructType.of(nullable("city", STRING), nullable("zips", new ArrayType(LONG, true)));
        StructVector rows = new StructVector(StructType.of(nullable("home", home), nullable("id", LONG)));
        Values.append(rows, List.of(List.of("Oslo", List.of(150L)), 7L));

        assertThat(rows.schema().leaves().keySet())
                .containsExactly(List.of("home", "city"), List.of("home", "zips"), List.of("id"))
                .map(path -> Values.get(rows.descendant(path), 0))
                .containsExactly("Oslo", List.of(150L), 7L);
    }
}

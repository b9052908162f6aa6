package io.alluvium.internal.expressions;

import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.parquet.ColumnStatistics;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import java.util.List;
import org.junit.jupiter.api.Test;

class BoundsTest {
    private static final List<String> PATH = List.of("home", "floor");
    private static final long ROWS = 10;

    @Test
    void theBoundsOfAWidenedColumnAreOfItsPresentType() {
        ColumnStatistics narrow = new ColumnStatistics(PATH, INTEGER, 0, 1, 7, false);

        assertThat(bounds(narrow, PATH, LONG)).isEqualTo(new Bounds(1L, 7L, false, true));
    }

    @Test
    void aNaNLiesAboveTheStoredMaximum() {
        ColumnStatistics withNaN = new ColumnStatistics(PATH, DOUBLE, 3, 1.0, 7.0, true);

        assertThat(bounds(withNaN, PATH, DOUBLE)).isEqualTo(new Bounds(1.0, null, true, true));
    }

    @Test
    void aColumnOfNullsHasNoValue() {
        ColumnStatistics nulls = new ColumnStatistics(PATH, LONG, ROWS, null, null, false);

        assertThat(bounds(nulls, PATH, LONG)).isEqualTo(new Bounds(null, null, true, false));
    }

    @Test
    void aLeafSaysNothingOfAnotherColumnOrOfAListAroundIt() {
        ColumnStatistics leaf = new ColumnStatistics(PATH, LONG, 0, 1L, 7L, false);

        assertThat(bounds(leaf, List.of("floor"), LONG)).isEqualTo(Bounds.UNKNOWN);
        assertThat(bounds(leaf, PATH, new ArrayType(LONG, true))).isEqualTo(Bounds.UNKNOWN);
    }

    @Test
    void aBoundThatTheTypeCannotHoldOrWouldOrderDifferentlyProvesNothing() {
        assertThat(Bounds.convert(Long.MAX_VALUE, INTEGER)).isNull();
        assertThat(Bounds.convert("many", LONG)).isNull();
        assertThat(Bounds.convert(9L, STRING)).isNull();
    }

    private static Bounds bounds(ColumnStatistics leaf, List<String> path, DataType type) {
        return Bounds.inFooter(ROWS, List.of(leaf)).of(new Condition.Column(path, type));
    }
}

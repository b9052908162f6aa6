package io.alluvium.internal.compaction.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CurvesTest {
    @Test
    void zorderInterleavesBits() {
        assertThat(Curves.zorder(new int[] {0b110, 0b011}, 3)).isEqualTo(0b10_11_01);
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "2, 5", "3, 4", "5, 2", "8, 2"})
    void theHilbertCurveVisitsEveryCellOnceAndAlwaysStepsToANeighbour(int axes, int bits) {
        int[][] path = new int[1 << (axes * bits)][];
        for (int cell = 0; cell < path.length; cell++) {
            int number = cell;
            int[] point = IntStream.range(0, axes)
                    .map(axis -> number >> (axis * bits) & ((1 << bits) - 1))
                    .toArray();
            path[(int) Curves.hilbert(point.clone(), bits)] = point;
        }
        assertThat((Object[]) path).doesNotContainNull();
        assertThat(IntStream.range(1, path.length)
                        .map(step -> IntStream.range(0, axes)
                                .map(axis -> Math.abs(path[step][axis] - path[step - 1][axis]))
                                .sum())
                        .distinct())
                .containsExactly(1);
    }
}

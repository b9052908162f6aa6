package io.alluvium.internal.bench.soak;

import com.google.common.math.Quantiles;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * One quantity over the thirds of a run. The first warms up, and the last is judged against the second. Each counts by
 * its median, which a sample in the middle of a commit or a rewrite does not move.
 *
 * @param allowed the most that it may grow
 */
record Trend(String name, List<Double> values, double allowed) {
    static Trend of(String name, List<Vitals> samples, ToDoubleFunction<Vitals> quantity, double allowed) {
        return new Trend(name, samples.stream().map(quantity::applyAsDouble).toList(), allowed);
    }

    /** @param index 0, 1 or 2 */
    double third(int index) {
        return Quantiles.median().compute(values.subList(values.size() * index / 3, values.size() * (index + 1) / 3));
    }

    double highest() {
        return Collections.max(values);
    }

    boolean isFlat() {
        return third(2) - third(1) <= allowed;
    }
}

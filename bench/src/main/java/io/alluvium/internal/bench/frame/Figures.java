package io.alluvium.internal.bench.frame;

import com.google.common.math.Quantiles;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** One measure over repeated runs. It prints as its median, with the least and the most if there are several. */
public record Figures(List<Double> values) {
    public static <T> Figures of(List<T> runs, ToDoubleFunction<T> measure) {
        return new Figures(runs.stream().map(measure::applyAsDouble).toList());
    }

    /** The least of their medians, which is not a number if there are none. */
    public static double best(Stream<Figures> peers) {
        return peers.mapToDouble(Figures::median).min().orElse(Double.NaN);
    }

    public double median() {
        return Quantiles.median().compute(values);
    }

    public Figures less(double amount) {
        return of(values, value -> value - amount);
    }

    @Override
    public String toString() {
        String format = values.size() == 1 ? "%.1f" : "%.1f (%.1f-%.1f)";
        return String.format(Locale.ROOT, format, median(), Collections.min(values), Collections.max(values));
    }
}

package io.alluvium.internal.cli.advise;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Rowgroups that a filter cannot tell apart, because each holds values from the whole range of a column. */
record OverlapCheck(Survey survey, Remedies remedies) {
    private static final int FEWEST_ROWGROUPS = 4;
    private static final double NOTABLE_OVERLAP = 0.75;

    Optional<Finding> overlappingRanges() {
        boolean guessed = survey.filterColumns().isEmpty();
        List<Leaf> columns = guessed ? guess() : survey.filterColumns();
        List<Leaf> blurred = columns.stream().filter(this::overlaps).toList();
        if (blurred.isEmpty() || !survey.sample().compressed()) {
            return Optional.empty();
        }
        String shares = blurred.stream()
                .map(leaf -> Figures.percent(overlap(leaf)) + " on " + leaf.name())
                .collect(joining(", "));
        String evidence = "A rowgroup's range overlaps most others in its partition: " + shares
                + ". A filter there skips little."
                + (guessed ? " No other column does better; --filter-columns names those that your queries use." : "");
        return Optional.of(new Finding("overlapping-ranges", evidence, remedies.cluster(columns)));
    }

    /** Most columns of any table overlap, so it is a fault only if all do. Then a time is the likeliest filter. */
    private List<Leaf> guess() {
        List<Leaf> judged = Leaf.all(survey.snapshot()).stream()
                .filter(leaf -> leaf.isOrdered() && sampled(leaf).isPresent())
                .toList();
        if (judged.stream().anyMatch(leaf -> overlap(leaf) < NOTABLE_OVERLAP)) {
            return List.of();
        }
        Set<DataType> times = Set.of(PrimitiveType.TIMESTAMP, PrimitiveType.TIMESTAMP_NTZ, PrimitiveType.DATE);
        return judged.stream()
                .filter(this::overlaps)
                .sorted(comparing(leaf -> !times.contains(leaf.type())))
                .limit(1)
                .toList();
    }

    private boolean overlaps(Leaf leaf) {
        return sampled(leaf).filter(ColumnSample::varies).isPresent() && overlap(leaf) >= NOTABLE_OVERLAP;
    }

    private double overlap(Leaf leaf) {
        return sampled(leaf).map(column -> column.overlap().orElse(0)).orElse(0.0);
    }

    private Optional<ColumnSample> sampled(Leaf leaf) {
        return survey.sample().column(leaf).filter(column -> column.mostInOnePartition() >= FEWEST_ROWGROUPS);
    }
}

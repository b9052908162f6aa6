package io.alluvium.internal.compaction.policy;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One partition while a round is planned.
 *
 * @param rowgroups those that no step of the round has taken
 * @param written the ids of the files that earlier rounds wrote
 * @param planned the steps of the rules so far
 */
public record Round(List<Rowgroup> rowgroups, Set<String> written, List<Step> planned) {
    public List<Rowgroup> inState(RowgroupState state) {
        return rowgroups.stream().filter(rowgroup -> rowgroup.state() == state).toList();
    }

    /** The compressed rowgroups that are in no cube. */
    public List<Rowgroup> unclustered() {
        return inState(RowgroupState.COMPRESSED).stream()
                .filter(Round::isUnclustered)
                .toList();
    }

    static boolean isUnclustered(Rowgroup rowgroup) {
        return !Cube.isNamedBy(rowgroup.slices().get(0).file());
    }

    /** The deltastore is taken as a whole, since its rowgroups share files. */
    Round with(List<Step> steps) {
        if (steps.isEmpty()) {
            return this;
        }
        Set<String> taken = steps.stream()
                .flatMap(step -> step.inputs().stream())
                .map(DataFile::path)
                .collect(toSet());
        Predicate<Rowgroup> compressed = rowgroup -> rowgroup.state() == RowgroupState.COMPRESSED;
        Predicate<Rowgroup> free = rowgroup -> rowgroup.slices().stream()
                .noneMatch(slice -> taken.contains(slice.file().path()));
        List<Rowgroup> left = rowgroups.stream()
                .filter(rowgroups.stream().allMatch(compressed.or(free)) ? free : compressed.and(free))
                .toList();
        return new Round(
                left, written, Stream.concat(planned.stream(), steps.stream()).toList());
    }
}

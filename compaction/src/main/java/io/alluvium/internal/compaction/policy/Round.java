package io.alluvium.internal.compaction.policy;

import static io.alluvium.internal.compaction.policy.Pieces.where;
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
        return where(rowgroups, rowgroup -> rowgroup.state() == state);
    }

    /** The compressed rowgroups that are in no cube. */
    public List<Rowgroup> unclustered() {
        return where(
                inState(RowgroupState.COMPRESSED),
                rowgroup -> !Cube.isNamedBy(rowgroup.files().get(0)));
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
        Predicate<Rowgroup> free =
                rowgroup -> rowgroup.files().stream().map(DataFile::path).noneMatch(taken::contains);
        boolean deltastoreIsFree = rowgroups.stream().allMatch(compressed.or(free));
        List<Step> all = Stream.concat(planned.stream(), steps.stream()).toList();
        return new Round(where(rowgroups, deltastoreIsFree ? free : compressed.and(free)), written, all);
    }
}

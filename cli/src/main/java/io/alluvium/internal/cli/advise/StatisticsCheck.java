package io.alluvium.internal.cli.advise;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LoggedStatistics;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.settings.NamedColumns;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Files that no filter can skip, because the log does not give their minimum and maximum. */
record StatisticsCheck(Survey survey, Remedies remedies) {
    private static final double NOTABLE_SHARE = 0.1;

    Optional<Finding> missingStatistics() {
        List<Leaf> all = Leaf.all(survey.snapshot());
        List<Leaf> named = Stream.concat(Leaf.within(all, configured()).stream(), survey.filterColumns().stream())
                .distinct()
                .toList();
        return named.isEmpty() && configured().isEmpty()
                ? ofAny(all.stream().filter(Leaf::isOrdered).toList())
                : ofEach(named);
    }

    /** With no column named, a file that has statistics for any will do. */
    private Optional<Finding> ofAny(List<Leaf> columns) {
        List<DataFile> bare = files().filter(file -> columns.stream().noneMatch(statisticsOf(file)))
                .toList();
        return columns.isEmpty() ? Optional.empty() : judge(bare, "any column", columns.subList(0, 1));
    }

    private Optional<Finding> ofEach(List<Leaf> columns) {
        List<DataFile> files = files().filter(file -> !columns.stream().allMatch(statisticsOf(file)))
                .toList();
        List<Leaf> lacking = files.stream()
                .flatMap(file -> columns.stream().filter(statisticsOf(file).negate()))
                .distinct()
                .toList();
        return judge(files, lacking.stream().map(Leaf::name).collect(joining(", ")), lacking);
    }

    private Optional<Finding> judge(List<DataFile> files, String columns, List<Leaf> needed) {
        long bytes = files.stream().mapToLong(DataFile::size).sum();
        if (bytes <= NOTABLE_SHARE * survey.snapshot().bytes()) {
            return Optional.empty();
        }
        String evidence =
                "The log has no minimum and maximum of " + columns + " for " + Text.count(files.size(), "file")
                        + ", " + Text.percent((double) bytes / survey.snapshot().bytes())
                        + " of the table's bytes. No filter can skip them unopened.";
        return Optional.of(new Finding("missing-statistics", evidence, remedies.rebuild(settingsFor(needed))));
    }

    private Stream<DataFile> files() {
        return survey.snapshot().files().stream().filter(file -> file.rows() > 0);
    }

    private List<String> configured() {
        return NamedColumns.paths(survey.settings(), Settings.STATS_COLUMNS);
    }

    /** The changes after which writers describe these columns too. */
    private List<String> settingsFor(List<Leaf> columns) {
        if (!configured().isEmpty()) {
            List<Leaf> covered = Leaf.within(columns, configured());
            Stream<String> added =
                    columns.stream().filter(leaf -> !covered.contains(leaf)).map(Leaf::inSpark);
            String names = Stream.concat(survey.settings().get(Settings.STATS_COLUMNS).stream(), added)
                    .collect(joining(","));
            return covered.containsAll(columns) ? List.of() : List.of(Settings.STATS_COLUMNS.key() + "=" + names);
        }
        int leading = survey.settings().get(Settings.INDEXED_COLUMNS);
        int needed = columns.stream().mapToInt(Leaf::position).max().orElse(0) + 1;
        return leading < 0 || leading >= needed
                ? List.of()
                : List.of(Settings.INDEXED_COLUMNS.key() + "="
                        + Math.max(needed, Settings.INDEXED_COLUMNS.defaultValue()));
    }

    /** A column of nulls has no bounds, and we leave out those that a reader could misread, as of NaN. */
    private Predicate<Leaf> statisticsOf(DataFile file) {
        LoggedStatistics statistics =
                LoggedStatistics.of(file, survey.snapshot().schema());
        boolean ours = file.tags().containsKey(FileTags.FORMAT_TAG);
        return leaf -> {
            JsonNode nulls = statistics.nullCount(leaf.path());
            return statistics.min(leaf.path()).isValueNode()
                    || (nulls.isNumber() && (ours || nulls.asLong() == file.rows()));
        };
    }
}

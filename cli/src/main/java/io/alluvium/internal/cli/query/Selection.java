package io.alluvium.internal.cli.query;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.skipping.Pruner;
import io.alluvium.internal.table.skipping.Pruner.Level;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The rowgroups of a version that a query reads, and what ruled out each of the others. */
record Selection(List<Unopened> unopened, List<Opened> opened) {
    /** DuckDB gets a scan for each different stretch of a file, and plans hundreds of them slowly. */
    private static final int MAX_STRETCHES = 256;

    /** A file that the log rules out. */
    record Unopened(DataFile file, Level level) {}

    /** A file whose footer was read, with the rows of each rowgroup and, unless it is to be read, what rules it out. */
    record Opened(DataFile file, Layout layout, List<Long> rows, List<Optional<Level>> skipped) {
        boolean isRead() {
            return skipped.contains(Optional.empty());
        }

        List<Stretch> stretches() {
            List<Stretch> stretches = new ArrayList<>();
            int from = 0;
            for (int end = 0; end <= rows.size(); end++) {
                if (end == rows.size() || skipped.get(end).isPresent()) {
                    if (from < end) {
                        stretches.add(new Stretch(from, end, rowsBefore(from), rowsBefore(end)));
                    }
                    from = end + 1;
                }
            }
            return stretches;
        }

        boolean isWhole(Stretch stretch) {
            return stretch.toRowgroup - stretch.fromRowgroup == rows.size();
        }

        private long rowsBefore(int rowgroup) {
            return rows.stream().limit(rowgroup).mapToLong(Long::longValue).sum();
        }

        private Opened wholeIfRead() {
            return isRead() ? new Opened(file, layout, rows, Collections.nCopies(rows.size(), Optional.empty())) : this;
        }
    }

    /** Neighbouring rowgroups of a file. The ends are exclusive. */
    record Stretch(int fromRowgroup, int toRowgroup, long fromRow, long toRow) {}

    static Selection of(Pruner pruner, TableFiles files) throws InterruptedException {
        List<Unopened> unopened = new ArrayList<>();
        List<DataFile> candidates = new ArrayList<>();
        for (DataFile file : files.snapshot().files()) {
            pruner.skips(file)
                    .ifPresentOrElse(level -> unopened.add(new Unopened(file, level)), () -> candidates.add(file));
        }
        candidates.sort(Comparator.comparingLong(DataFile::modificationTime));
        List<Opened> opened = files.inParallel(candidates, file -> open(file, pruner, files));
        long stretches = opened.stream()
                .flatMap(file -> file.stretches().stream().filter(stretch -> !file.isWhole(stretch)))
                .distinct()
                .count();
        boolean tooMany = files.areLocal() && stretches > MAX_STRETCHES;
        return new Selection(
                unopened, tooMany ? opened.stream().map(Opened::wholeIfRead).toList() : opened);
    }

    private static Opened open(DataFile file, Pruner pruner, TableFiles files) throws IOException {
        try (RowgroupFileReader reader = files.open(file)) {
            List<Long> rows = new ArrayList<>();
            List<Optional<Level>> skipped = new ArrayList<>();
            for (int rowgroup = 0; rowgroup < reader.rowgroupCount(); rowgroup++) {
                rows.add(reader.rowgroupRows(rowgroup));
                skipped.add(pruner.skips(file, reader, rowgroup));
            }
            return new Opened(file, Layout.of(file, reader), rows, skipped);
        }
    }
}

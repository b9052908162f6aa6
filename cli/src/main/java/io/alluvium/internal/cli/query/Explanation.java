package io.alluvium.internal.cli.query;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.skipping.Pruner.Level;
import java.io.IOException;

/** What {@code --explain} prints. A rowgroup is a Parquet row group, and a file is read if one of its rowgroups is. */
record Explanation(
        long version,
        long filesTotal,
        long filesRead,
        long rowgroupsTotal,
        long rowgroupsRead,
        long skippedByPartition,
        long skippedByFileStatistics,
        long skippedByRowgroupStatistics,
        long skippedByBloomFilter) {
    static Explanation of(Selection selection, TableFiles files) throws InterruptedException {
        Multiset<Level> skipped = ConcurrentHashMultiset.create();
        files.inParallel(selection.unopened(), each -> skipped.add(each.level(), countRowgroups(each.file(), files)));
        long total = skipped.size();
        for (Selection.Opened file : selection.opened()) {
            total += file.skipped().size();
            file.skipped().forEach(level -> level.ifPresent(skipped::add));
        }
        return new Explanation(
                files.snapshot().version(),
                (long) selection.unopened().size() + selection.opened().size(),
                selection.opened().stream().filter(Selection.Opened::isRead).count(),
                total,
                total - skipped.size(),
                skipped.count(Level.PARTITION),
                skipped.count(Level.FILE_STATISTICS),
                skipped.count(Level.ROWGROUP_STATISTICS),
                skipped.count(Level.BLOOM_FILTER));
    }

    private static int countRowgroups(DataFile file, TableFiles files) throws IOException {
        if (FileTags.of(file).orElse(null) instanceof FileTags.Compressed tags) {
            return tags.rowgroups().size();
        }
        try (RowgroupFileReader reader = files.open(file)) {
            return reader.rowgroupCount();
        }
    }
}

package io.alluvium.internal.cli.report;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.alluvium.internal.cli.advise.LostFiles;
import io.alluvium.internal.cli.shell.Failure;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.text.Text;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts a table's newest dead letters by what was wrong with them. */
final class DeadLetterReasons {
    private static final int MOST_LETTERS = 100_000;
    private static final int MOST_FILES = 200;
    private static final int MOST_REASONS = 20;
    private static final StructType ERROR = StructType.of(DeadLetters.SCHEMA.field("error"));

    /**
     * @param total null if some letters cannot even be counted
     * @param counted how many of the letters were read, the newest first
     * @param faults why some letters are not known
     */
    record Summary(@Nullable Long total, int counted, List<Reason> reasons, List<String> faults) {}

    private List<Object> known = List.of();
    private Summary summary = new Summary(0L, 0, List.of(), List.of());

    Summary of(TableSnapshot main) {
        try {
            List<TableSnapshot> tables =
                    DeadLetters.of(main).stream().map(Table::snapshot).toList();
            List<String> missing = DeadLetters.missing(main);
            Map<String, String> lost = new TreeMap<>();
            tables.forEach(table -> lost.putAll(LostFiles.of(table)));
            List<String> versions = Lists.transform(tables, table -> table.tableId() + table.version());
            List<Object> latest = List.of(List.copyOf(versions), missing, lost);
            if (!latest.equals(known) || !summary.faults.isEmpty()) {
                summary = summarize(tables, missing, lost);
                known = latest;
            }
            return summary;
        } catch (AlluviumException | UncheckedIOException e) {
            return new Summary(null, 0, List.of(), List.of(Failure.describe(e)));
        }
    }

    private static Summary summarize(List<TableSnapshot> tables, List<String> missing, Map<String, String> lost) {
        SortedMap<String, String> unread = new TreeMap<>(lost);
        Multiset<String> reasons = HashMultiset.create();
        for (TableSnapshot table : tables) {
            int limit = reasons.size() + MOST_LETTERS / tables.size();
            table.files().stream()
                    .sorted(comparingLong(DataFile::modificationTime).reversed())
                    .limit(MOST_FILES)
                    .takeWhile(file -> reasons.size() < limit)
                    .filter(file -> !lost.containsKey(file.id()))
                    .forEach(file -> {
                        try {
                            count(table, file, limit - reasons.size(), reasons);
                        } catch (AlluviumException | UncheckedIOException e) {
                            unread.put(file.id(), Failure.describe(e));
                        }
                    });
        }
        List<String> faults = new ArrayList<>(missing);
        if (!unread.isEmpty()) {
            String first = unread.get(unread.firstKey());
            faults.add(Text.count(unread.size(), "file") + " of dead letters cannot be read. " + first);
        }
        long total = tables.stream().mapToLong(TableSnapshot::liveRows).sum();
        List<Reason> commonest = Multisets.copyHighestCountFirst(reasons).elementSet().stream()
                .limit(MOST_REASONS)
                .map(reason -> new Reason(reason, reasons.count(reason)))
                .toList();
        return new Summary(missing.isEmpty() ? total : null, reasons.size(), commonest, faults);
    }

    private static void count(TableSnapshot table, DataFile file, int most, Multiset<String> reasons) {
        FileSlice newest = new FileSlice(file, Math.max(0, file.rows() - most), file.rows(), 0);
        TableReader.open(table, newest, ERROR).drain(rows -> {
            for (int row = 0; row < rows.size(); row++) {
                reasons.add(Reason.of(String.valueOf(Values.get(rows.child(0), row))));
            }
        });
    }
}

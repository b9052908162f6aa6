package io.alluvium.internal.cli.report;

import static java.util.Comparator.comparingLong;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import java.util.List;
import java.util.regex.Pattern;

/** Counts a table's newest dead letters by what was wrong with them. */
final class DeadLetterReasons {
    private static final int MOST_LETTERS = 100_000;
    private static final int MOST_FILES = 200;
    private static final int MOST_REASONS = 20;
    private static final int LONGEST_ERROR = 1000;
    private static final StructType ERROR =
            StructType.of(DeadLetters.SCHEMA.field(DeadLetters.SCHEMA.indexOf("error")));

    /** Quotations and numbers differ from letter to letter, and are a message's content, which the page leaves out. */
    private static final Pattern PARTICULARS =
            Pattern.compile("\".*\"|(?<!\\w)'.*'(?!\\w)|(?<![\\w-])-?\\d[\\w.:+-]*\\b");

    record Reason(String text, int count) {}

    /** @param counted how many of the letters were read, the newest first */
    record Summary(long total, int counted, List<Reason> reasons) {}

    private List<String> versions = List.of();
    private Summary summary = new Summary(0, 0, List.of());

    Summary of(TableSnapshot main) {
        List<TableSnapshot> tables =
                DeadLetters.of(main).stream().map(Table::snapshot).toList();
        List<String> latest = Lists.transform(tables, table -> table.tableId() + table.version());
        if (!latest.equals(versions)) {
            summary = summarize(tables);
            versions = List.copyOf(latest);
        }
        return summary;
    }

    static String reasonOf(String error) {
        return PARTICULARS.matcher(Ascii.truncate(error, LONGEST_ERROR, "")).replaceAll("…");
    }

    private static Summary summarize(List<TableSnapshot> tables) {
        Multiset<String> reasons = HashMultiset.create();
        for (TableSnapshot table : tables) {
            int limit = reasons.size() + MOST_LETTERS / tables.size();
            table.files().stream()
                    .sorted(comparingLong(DataFile::modificationTime).reversed())
                    .limit(MOST_FILES)
                    .takeWhile(file -> reasons.size() < limit)
                    .forEach(file -> count(table, file, limit - reasons.size(), reasons));
        }
        return new Summary(
                tables.stream().mapToLong(TableSnapshot::liveRows).sum(),
                reasons.size(),
                Multisets.copyHighestCountFirst(reasons).elementSet().stream()
                        .limit(MOST_REASONS)
                        .map(reason -> new Reason(reason, reasons.count(reason)))
                        .toList());
    }

    private static void count(TableSnapshot table, DataFile file, int most, Multiset<String> reasons) {
        FileSlice newest = new FileSlice(file, Math.max(0, file.rows() - most), file.rows(), 0);
        try (TableReader reader = TableReader.open(table, newest, ERROR)) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                for (int row = 0; row < rows.size(); row++) {
                    reasons.add(reasonOf(String.valueOf(Values.get(rows.child(0), row))));
                }
            }
        }
    }
}

package io.alluvium.internal.columnar.reorder;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.memory.MemoryBudget.Loan;
import io.alluvium.internal.columnar.memory.Use;
import io.alluvium.internal.columnar.parquet.Draft;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.sort.RowOrder;
import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rowgroups in the order that makes them smallest, for one thread. An order that a sample proposes is only
 * adopted once the whole rowgroup, encoded both ways, has borne it out. The rowgroups that follow take the same
 * decision without that trial, as long as they come out at about the same size per row.
 */
public final class Reorderer {
    /** As a least saving: sorts whatever comes of it. */
    public static final double ALWAYS = Double.NEGATIVE_INFINITY;

    public static final double NEVER = Double.POSITIVE_INFINITY;

    static final int ROWGROUPS_PER_SEARCH = 16;

    private static final int MAX_TRIALS = 2;
    private static final int MIN_ROWS = 1000;

    private final MemoryBudget memory;
    private final double leastSaving;
    private final List<SortKey> leading;
    private final @Nullable Precedent precedent;
    private @Nullable StructType schema;
    private long rowsUntilSearch;
    private List<SortKey> keys = List.of();
    private double bytesPerRow;
    private double saving;
    private boolean promising;

    /**
     * @param leastSaving the share of a rowgroup's size that is worth sorting for
     * @param leading the rows come sorted by these, and stay so
     * @param precedent of other writers with the same least saving and leading keys, or null to search for itself
     */
    public Reorderer(MemoryBudget memory, double leastSaving, List<SortKey> leading, @Nullable Precedent precedent) {
        this.precedent = precedent;
        this.memory = memory;
        this.leastSaving = leastSaving;
        this.leading = leading;
    }

    /** The best order that samples suggest, even if the rows are smaller as they are. */
    public static RowOrder bestSort(StructVector rows, List<SortKey> leading, WriteOptions options) {
        return new OrderSearch(rows, leading, options, ALWAYS)
                .proposals().stream().findFirst().orElseGet(() -> RowOrder.asGiven(rows, leading));
    }

    /** Writes the rows, at least one, as a rowgroup, and returns the order that they got. */
    public RowOrder write(RowgroupFileWriter file, StructVector rows) throws IOException {
        try (Loan copies = memory.lend(Use.COPIES)) {
            boolean hasRoom = leastSaving != NEVER && copies.resize(copiedBytes(rows));
            Draft draft = leastSaving != ALWAYS && hasRoom && isWorthTrying(rows) ? choose(rows, file.options()) : null;
            if (draft != null) {
                file.append(draft);
                return draft.order();
            }
            RowOrder order =
                    leastSaving == ALWAYS ? bestSort(rows, leading, file.options()) : RowOrder.asGiven(rows, leading);
            file.write(rows, order);
            return order;
        }
    }

    /** For a caller that writes each rowgroup as it is: whether samples suggest that sorting would save enough. */
    public boolean looksPromising(StructVector rows, WriteOptions options) {
        if (!isWorthTrying(rows) || copiedBytes(rows) > memory.part(Use.COPIES)) {
            return false;
        }
        if (isSearchDue(rows)) {
            promising = new OrderSearch(rows, leading, options, leastSaving).hasProposal();
        }
        return promising;
    }

    private boolean isWorthTrying(StructVector rows) {
        return leastSaving != NEVER && rows.size() >= MIN_ROWS;
    }

    /** Each column in turn is copied, and the drafts take about as much again. */
    private static long copiedBytes(StructVector rows) {
        LongStream columns = rows.children().stream().mapToLong(column -> column.usedBytes(0, rows.size()));
        return 2 * columns.max().orElse(0);
    }

    /** Null if the rows stay as they are and nothing had to be encoded to find that out. */
    private @Nullable Draft choose(StructVector rows, WriteOptions options) {
        if (isSearchDue(rows)) {
            return precedent == null ? search(rows, options) : followOrSearch(precedent, rows, options);
        }
        if (keys.isEmpty()) {
            return null;
        }
        Draft sorted = new Draft(rows, RowOrder.sorted(rows, keys), options);
        if (Math.abs(sorted.bytes() / bytesPerRow / rows.size() - 1) <= saving / 2) {
            return sorted;
        }
        Draft given = new Draft(rows, RowOrder.asGiven(rows, leading), options);
        if (adopt(sorted, given, rows)) {
            return sorted;
        }
        rowsUntilSearch = 0;
        return given;
    }

    private Draft followOrSearch(Precedent shared, StructVector rows, WriteOptions options) {
        Precedent.Decision known;
        // Writers that begin together wait for one search, and do not each make the same.
        synchronized (shared) {
            known = shared.take(rows.schema(), rows.size());
            if (known == null) {
                return searchFor(shared, rows, options);
            }
        }
        keys = known.keys();
        bytesPerRow = known.bytesPerRow();
        saving = known.saving();
        Draft same = new Draft(
                rows, keys.isEmpty() ? RowOrder.asGiven(rows, leading) : RowOrder.sorted(rows, keys), options);
        return Math.abs(same.bytes() / bytesPerRow / rows.size() - 1) <= leastSaving / 2
                ? same
                : searchFor(shared, rows, options);
    }

    private Draft searchFor(Precedent shared, StructVector rows, WriteOptions options) {
        Draft found = Objects.requireNonNullElseGet(
                search(rows, options), () -> new Draft(rows, RowOrder.asGiven(rows, leading), options));
        shared.set(
                new Precedent.Decision(rows.schema(), keys, (double) found.bytes() / rows.size(), saving), rows.size());
        return found;
    }

    private boolean isSearchDue(StructVector rows) {
        rowsUntilSearch -= rows.size();
        if (rowsUntilSearch >= 0 && Objects.equals(schema, rows.schema())) {
            return false;
        }
        schema = rows.schema();
        rowsUntilSearch = (ROWGROUPS_PER_SEARCH - 1L) * rows.size();
        return true;
    }

    private @Nullable Draft search(StructVector rows, WriteOptions options) {
        keys = List.of();
        List<RowOrder> proposals = new OrderSearch(rows, leading, options, leastSaving).proposals();
        if (proposals.isEmpty()) {
            return null;
        }
        Draft given = new Draft(rows, RowOrder.asGiven(rows, leading), options);
        for (RowOrder order : proposals.subList(0, Math.min(MAX_TRIALS, proposals.size()))) {
            Draft sorted = new Draft(rows, order, options);
            if (adopt(sorted, given, rows)) {
                return sorted;
            }
        }
        return given;
    }

    /** Whether the sorted rows save enough, in which case their keys are kept for the next rowgroups. */
    private boolean adopt(Draft sorted, Draft given, StructVector rows) {
        saving = 1 - (double) sorted.bytes() / given.bytes();
        bytesPerRow = (double) sorted.bytes() / rows.size();
        keys = saving >= leastSaving ? sorted.order().keys() : List.of();
        return !keys.isEmpty();
    }
}

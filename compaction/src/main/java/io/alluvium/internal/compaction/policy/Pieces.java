package io.alluvium.internal.compaction.policy;

import static java.util.stream.Collectors.groupingBy;

import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** How much goes into one step: enough to be worth its remnant, and little enough to lose to a conflict or a crash. */
final class Pieces {
    static final double GROWTH = 1.5;

    private static final int MIN_ROWGROUPS = 4;

    private Pieces() {}

    static boolean isEnough(Policy policy, long rows, long bytes) {
        return rows >= (long) MIN_ROWGROUPS * policy.maxRows() && bytes >= policy.targetSize();
    }

    /** Cuts between files, just after one that fills a rowgroup, so that a piece's remnant is less than that file. */
    static List<List<FileSlice>> cut(Policy policy, List<FileSlice> slices) {
        List<List<FileSlice>> pieces = new ArrayList<>();
        List<FileSlice> piece = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        for (List<FileSlice> file : byFile(slices, slice -> slice)) {
            long added = liveRows(file);
            piece.addAll(file);
            rows += added;
            bytes += file.stream().mapToLong(FileSlice::sizeInBytes).sum();
            if (isEnough(policy, rows, bytes) && rows % policy.maxRows() < added) {
                pieces.add(piece);
                piece = new ArrayList<>();
                rows = 0;
                bytes = 0;
            }
        }
        if (!piece.isEmpty()) {
            pieces.add(piece);
        }
        return pieces;
    }

    /**
     * The most items that can be joined while the largest grows by half at least, in their given order. That bounds how
     * often a row is written by the logarithm of the final size, however small the arrivals are.
     */
    static <T> List<T> worthJoining(List<T> items, ToLongFunction<T> size) {
        return worthJoining(items, size, 0, largest -> GROWTH);
    }

    /** @param smaller the size of what they are joined with in any case */
    static <T> List<T> worthJoining(List<T> items, ToLongFunction<T> size, long smaller, LongToDoubleFunction growth) {
        long largest = -1;
        for (long next : items.stream().mapToLong(size).sorted().toArray()) {
            if (smaller > 0 && smaller + next >= next * growth.applyAsDouble(next)) {
                largest = next;
            }
            smaller += next;
        }
        long limit = largest;
        return items.stream().filter(item -> size.applyAsLong(item) <= limit).toList();
    }

    static <T> Collection<List<T>> byFile(List<T> items, Function<T, FileSlice> slice) {
        return items.stream()
                .collect(groupingBy(item -> slice.apply(item).file().path(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    static List<FileSlice> slices(List<Rowgroup> rowgroups) {
        return rowgroups.stream()
                .flatMap(rowgroup -> rowgroup.slices().stream())
                .toList();
    }

    static long liveRows(List<FileSlice> slices) {
        return slices.stream().mapToLong(FileSlice::liveRows).sum();
    }
}

package io.alluvium.internal.columnar.reorder;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import io.alluvium.internal.columnar.sort.Groups;
import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.vector.StructVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Which columns of a sample repeat, and which follow from which, as a country does from a city. */
final class Profile {
    private static final int MAX_COLUMNS = 48;
    private static final int MAX_KEYS = 12;

    /** With fewer repeats in the sample than one row in so many, a rowgroup has too few to be worth sorting. */
    private static final int ROWS_PER_REPEAT = 32;

    /** A few exceptions, such as users who travel, leave one column a consequence of the other. */
    private static final double FOLLOWS = 0.9;

    private final List<Column> columns = new ArrayList<>();
    private final int rows;

    /** @param bytes the sample's encoded size, by the path of each leaf */
    Profile(StructVector sample, Map<List<String>, Long> bytes) {
        rows = sample.size();
        List<SortKey> costliestFirst = SortKey.all(sample.schema()).stream()
                .sorted(comparingLong(key -> -bytes.getOrDefault(key.path(), 0L)))
                .toList();
        for (SortKey key : costliestFirst) {
            if (columns.size() < MAX_COLUMNS) {
                Groups.of(List.of(key.column(sample)), rows - 1 - rows / ROWS_PER_REPEAT)
                        .filter(groups -> groups.count() > 1)
                        .ifPresent(groups -> columns.add(new Column(key, groups, bytes.getOrDefault(key.path(), 0L))));
            }
        }
        columns.forEach(Column::findFollowers);
        columns.sort(comparingDouble(column -> -column.worth));
    }

    /** The columns that repeat, the most promising first. */
    List<Column> columns() {
        return columns;
    }

    /** These columns and their followers, those with few values first, which makes the longest runs. */
    static List<SortKey> keys(List<Column> chosen) {
        List<Column> all = new ArrayList<>(chosen);
        chosen.stream()
                .flatMap(column -> column.followers.stream())
                .filter(follower -> !chosen.contains(follower))
                .distinct()
                .limit(Math.max(0, MAX_KEYS - chosen.size()))
                .forEach(all::add);
        all.sort(comparingInt(column -> column.distinct));
        return all.stream().map(column -> column.key).toList();
    }

    final class Column {
        private final SortKey key;
        private final int[] ids;
        private final int distinct;
        private final long bytes;

        /** For each row, the last one before it with the same value, or -1. */
        private final int[] previous = new int[rows];

        /** How often any two rows have the same value. */
        private final double chance;

        private final List<Column> followers = new ArrayList<>();
        private double worth;

        private Column(SortKey key, Groups groups, long bytes) {
            this.key = key;
            this.bytes = bytes;
            ids = groups.ids();
            distinct = groups.count();
            int[] last = new int[distinct];
            int[] counts = new int[distinct];
            Arrays.fill(last, -1);
            for (int row = 0; row < rows; row++) {
                previous[row] = last[ids[row]];
                last[ids[row]] = row;
                counts[ids[row]]++;
            }
            double pairs = Arrays.stream(counts)
                    .mapToDouble(count -> (double) count * count)
                    .sum();
            chance = pairs / rows / rows;
        }

        /** The most bytes of the sample that sorting by this column could save, in it and in others. */
        double worth() {
            return worth;
        }

        long bytes() {
            return bytes;
        }

        /** Whether sorting the sample by it makes long runs, as sorting the rowgroup does. */
        boolean hasFewValues() {
            return distinct <= rows / 16;
        }

        boolean isFollowedBy(Column other) {
            return followers.contains(other);
        }

        private void findFollowers() {
            for (Column other : columns) {
                double explained = (agreement(other) - other.chance) / (1 - other.chance);
                worth += other.bytes * Math.max(0, explained);
                if (explained >= FOLLOWS && other.distinct <= distinct) {
                    followers.add(other);
                }
            }
        }

        /** How often two rows that are equal in this column are so in the other. */
        private double agreement(Column other) {
            int equal = 0;
            for (int row = 0; row < rows; row++) {
                equal += previous[row] >= 0 && other.ids[row] == other.ids[previous[row]] ? 1 : 0;
            }
            return (double) equal / (rows - distinct);
        }
    }
}

package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;

/**
 * How much effort goes into a file.
 *
 * @param zstdLevel zero for no compression
 * @param pageRows the most rows of a page, which is the unit of compression and of the page index
 * @param bloomColumns the dotted paths, in any letter case, of the leaves that get Bloom filters
 */
public record WriteOptions(int zstdLevel, int pageRows, boolean pageIndex, List<String> bloomColumns) {
    private static final int PAGE_ROWS = 32_768;

    /** For delta files, which are small and soon rewritten. */
    public static final WriteOptions DELTASTORE = new WriteOptions(1, PAGE_ROWS, false);

    /** Encodings without zstd. */
    public static final WriteOptions NONE = new WriteOptions(0, PAGE_ROWS, true);

    public static final WriteOptions COLUMNSTORE = new WriteOptions(1, PAGE_ROWS, true);

    /** For data that is written once and kept long. */
    public static final WriteOptions ARCHIVE = new WriteOptions(12, 4 * PAGE_ROWS, true);

    public WriteOptions {
        checkArgument(pageRows > 0, "a page cannot hold %s rows", pageRows);
        bloomColumns = List.copyOf(bloomColumns);
    }

    public WriteOptions(int zstdLevel, int pageRows, boolean pageIndex) {
        this(zstdLevel, pageRows, pageIndex, List.of());
    }

    public WriteOptions withBloomColumns(List<String> columns) {
        return new WriteOptions(zstdLevel, pageRows, pageIndex, columns);
    }

    boolean hasBloomFilter(Leaf leaf) {
        return leaf.lists().isEmpty()
                && BloomFilter.suits(leaf.vector().type())
                && bloomColumns.stream().anyMatch(leaf.node().dottedPath()::equalsIgnoreCase);
    }
}

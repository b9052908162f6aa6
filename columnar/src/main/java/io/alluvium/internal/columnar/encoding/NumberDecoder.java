package io.alluvium.internal.columnar.encoding;

/** The numbers of one page, handed out a stretch at a time so that a page is never expanded whole. */
public interface NumberDecoder {
    /** Fills {@code values[from]} to {@code values[to - 1]} with the next numbers. */
    void read(long[] values, int from, int to);
}

package io.alluvium.internal.columnar.parquet;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can learn of one column of one rowgroup without reading its values.
 *
 * @param encoding Parquet's name for it; several are joined by commas where another engine changed its mind
 * @param dictionaryEntries zero if there is no dictionary
 * @param dictionaryBytes as stored, and included in {@code bytes}
 */
public record Segment(
        String column,
        String encoding,
        String codec,
        @Nullable Object min,
        @Nullable Object max,
        @Nullable Long nullCount,
        long bytes,
        int dictionaryEntries,
        long dictionaryBytes) {
    static Segment read(FileSource file, Footer footer, int rowgroup, SchemaNode leaf, boolean dictionary)
            throws IOException {
        ColumnMetaData metadata = footer.segment(rowgroup, leaf);
        long bytes = metadata.getTotal_compressed_size();
        PageHeader first = bytes == 0 || !dictionary
                ? new PageHeader()
                : Util.readPageHeader(file.range(Footer.start(metadata), bytes));
        ColumnStatistics statistics = footer.statistics(leaf, List.of(footer.rowgroup(rowgroup)));
        boolean hasDictionary = first.isSetDictionary_page_header();
        return new Segment(
                leaf.dottedPath(),
                valueEncodings(metadata).map(Encoding::name).distinct().collect(joining(",")),
                metadata.getCodec().name(),
                statistics == null ? null : statistics.min(),
                statistics == null ? null : statistics.max(),
                statistics == null ? null : statistics.nullCount(),
                bytes,
                hasDictionary ? first.getDictionary_page_header().getNum_values() : 0,
                hasDictionary ? first.getCompressed_page_size() : 0);
    }

    private static Stream<Encoding> valueEncodings(ColumnMetaData metadata) {
        if (metadata.isSetEncoding_stats()) {
            return metadata.getEncoding_stats().stream()
                    .filter(pages -> pages.getPage_type() != PageType.DICTIONARY_PAGE)
                    .map(PageEncodingStats::getEncoding);
        }
        return metadata.getEncodings().stream()
                .filter(encoding -> encoding != Encoding.RLE && encoding != Encoding.BIT_PACKED);
    }
}

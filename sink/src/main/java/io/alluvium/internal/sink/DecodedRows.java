package io.alluvium.internal.sink;

import io.alluvium.internal.columnar.vector.StructVector;
import java.util.BitSet;
import java.util.Map;

/**
 * Rows that are fit for their table, and the messages that gave none. The vectors are their maker's, and are valid
 * until it makes more.
 *
 * @param deletes the rows that delete their key
 * @param constraints the CHECK constraints that the rows passed
 */
public record DecodedRows(
        StructVector rows, BitSet deletes, StructVector deadLetters, Tally tally, Map<String, String> constraints) {}

package io.alluvium.internal.cli.query;

import io.alluvium.internal.deltalog.DataFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a data file, in a local file that DuckDB can read.
 *
 * @param firstRow the position in the data file of the local file's first row
 * @param only the rows of the local file that are wanted, or null for all
 */
record Piece(DataFile file, Path path, Layout layout, long firstRow, Selection.@Nullable Stretch only) {}

/** The live rows of a data file, as batches in the table's schema. */
@NullMarked
package io.alluvium.internal.table.read;

import org.jspecify.annotations.NullMarked;

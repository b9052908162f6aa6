/** Sorts rows by some of their columns, in the order that Parquet defines for each type and with nulls first. */
@NullMarked
package io.alluvium.internal.columnar.sort;

import org.jspecify.annotations.NullMarked;

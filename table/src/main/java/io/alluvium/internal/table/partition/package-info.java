/** How rows are divided into partitions, and how partition values are spelt in the log and in paths. */
@NullMarked
package io.alluvium.internal.table.partition;

import org.jspecify.annotations.NullMarked;

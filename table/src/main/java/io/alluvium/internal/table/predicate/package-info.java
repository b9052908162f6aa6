/**
 * Conditions on rows in Spark's SQL, for {@code --where}, CHECK constraints and deletes. They run on vectors, and on
 * statistics to rule files out.
 */
@NullMarked
package io.alluvium.internal.table.predicate;

import org.jspecify.annotations.NullMarked;

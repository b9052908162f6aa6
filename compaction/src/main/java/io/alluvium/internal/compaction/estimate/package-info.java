/** Predicts a table's size after a rebuild, by encoding a sample of the rowgroups that it would make. */
@NullMarked
package io.alluvium.internal.compaction.estimate;

import org.jspecify.annotations.NullMarked;

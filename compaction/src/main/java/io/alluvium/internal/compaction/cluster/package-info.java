/** Puts rows into a clustering's order: ranks their values, follows a curve through the ranks, and sorts on disk. */
@NullMarked
package io.alluvium.internal.compaction.cluster;

import org.jspecify.annotations.NullMarked;

/** Finds damaged files, and puts an earlier version of a table back. */
@NullMarked
package io.alluvium.internal.compaction.repair;

import org.jspecify.annotations.NullMarked;

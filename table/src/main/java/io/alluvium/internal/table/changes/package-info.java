/** Deleting rows, through delete bitmaps or by rewriting their files, and the change data feed that records it. */
@NullMarked
package io.alluvium.internal.table.changes;

import org.jspecify.annotations.NullMarked;

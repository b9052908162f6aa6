/** Upserts: a writer that keeps the last change of each key, and the look-up of the rows that those replace. */
@NullMarked
package io.alluvium.internal.table.keyed;

import org.jspecify.annotations.NullMarked;

/** A Delta table: its snapshots, and the values that writers and the operations of {@code commit} share. */
@NullMarked
package io.alluvium.internal.table;

import org.jspecify.annotations.NullMarked;

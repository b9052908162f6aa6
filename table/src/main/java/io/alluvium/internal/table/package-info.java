/** A Delta table: its snapshots, and the commit loop through which every change to it goes. */
@NullMarked
package io.alluvium.internal.table;

import org.jspecify.annotations.NullMarked;

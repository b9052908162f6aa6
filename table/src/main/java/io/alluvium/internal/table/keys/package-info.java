/** The values of some columns as one string of bytes per row, and a hash table of those with no object per key. */
@NullMarked
package io.alluvium.internal.table.keys;

import org.jspecify.annotations.NullMarked;

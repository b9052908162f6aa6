/** Proves from partitions, statistics and Bloom filters that a file need not be read. */
@NullMarked
package io.alluvium.internal.table.skipping;

import org.jspecify.annotations.NullMarked;

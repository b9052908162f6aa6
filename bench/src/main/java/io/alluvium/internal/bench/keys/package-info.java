/** How the cost of an upsert commit grows with the table, in one heap. */
@NullMarked
package io.alluvium.internal.bench.keys;

import org.jspecify.annotations.NullMarked;

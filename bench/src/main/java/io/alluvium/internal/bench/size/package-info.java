/** The size of tables beside Spark's, what row reordering costs and saves, and the time to scan each. */
@NullMarked
package io.alluvium.internal.bench.size;

import org.jspecify.annotations.NullMarked;

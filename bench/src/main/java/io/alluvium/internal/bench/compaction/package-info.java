/** What compaction costs: under trickle, in a rebuild beside Spark, and with a compression delay. */
@NullMarked
package io.alluvium.internal.bench.compaction;

import org.jspecify.annotations.NullMarked;

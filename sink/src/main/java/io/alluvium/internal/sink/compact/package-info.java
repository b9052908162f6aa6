/** The compaction job's operators: one planner, parallel rewriters, and the way back to the planner's commit. */
@NullMarked
package io.alluvium.internal.sink.compact;

import org.jspecify.annotations.NullMarked;

/** Commits exactly once for a source that can read again, with its positions in the table and nothing in Flink's state. */
@NullMarked
package io.alluvium.internal.sink.offsets;

import org.jspecify.annotations.NullMarked;

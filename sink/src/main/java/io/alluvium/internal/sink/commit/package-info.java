/** Commits exactly once for a source that cannot read again, from files that Flink's state keeps until then. */
@NullMarked
package io.alluvium.internal.sink.commit;

import org.jspecify.annotations.NullMarked;

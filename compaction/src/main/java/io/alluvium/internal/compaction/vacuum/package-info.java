/** Deletes the data files and log entries that no retained version and no running writer needs. */
@NullMarked
package io.alluvium.internal.compaction.vacuum;

import org.jspecify.annotations.NullMarked;

/** The compaction job on its own, from the command line or on a cluster. */
@NullMarked
package io.alluvium.internal.jobs.compact;

import org.jspecify.annotations.NullMarked;

/** Reads and follows the versions of a log, claims the next, and writes checkpoints. */
@NullMarked
package io.alluvium.internal.deltalog.versions;

import org.jspecify.annotations.NullMarked;

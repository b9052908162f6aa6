/** Carries out steps: writes their files, and commits them with the deletes that came meanwhile. */
@NullMarked
package io.alluvium.internal.compaction.rewrite;

import org.jspecify.annotations.NullMarked;

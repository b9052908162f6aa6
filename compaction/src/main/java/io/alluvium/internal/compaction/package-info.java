/** Runs the policy's steps on a table, for the commands and for the job. */
@NullMarked
package io.alluvium.internal.compaction;

import org.jspecify.annotations.NullMarked;

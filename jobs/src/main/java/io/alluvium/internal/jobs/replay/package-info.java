/** Ingests a table's dead letters again. */
@NullMarked
package io.alluvium.internal.jobs.replay;

import org.jspecify.annotations.NullMarked;

/** Runs a job on embedded Flink or hands it to a cluster. */
@NullMarked
package io.alluvium.internal.jobs.flink;

import org.jspecify.annotations.NullMarked;

/** Sends the records of files to a topic, for trying things. */
@NullMarked
package io.alluvium.internal.jobs.produce;

import org.jspecify.annotations.NullMarked;

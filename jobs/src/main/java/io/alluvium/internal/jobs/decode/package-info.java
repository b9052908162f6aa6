/** Turns a topic's messages into checked rows and dead letters, for ingest and replay alike. */
@NullMarked
package io.alluvium.internal.jobs.decode;

import org.jspecify.annotations.NullMarked;

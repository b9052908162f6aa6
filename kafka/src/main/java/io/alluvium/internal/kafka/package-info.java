/** Connections to Kafka, and what the jobs ask of a cluster besides messages. */
@NullMarked
package io.alluvium.internal.kafka;

import org.jspecify.annotations.NullMarked;

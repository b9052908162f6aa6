/** A table's Kafka offsets: reading them, checking them against the topic, and resetting them. */
@NullMarked
package io.alluvium.internal.kafka.offsets;

import org.jspecify.annotations.NullMarked;

/** A Flink source of whole polled batches, which takes its positions from the table and not from Flink state. */
@NullMarked
package io.alluvium.internal.kafka.source;

import org.jspecify.annotations.NullMarked;

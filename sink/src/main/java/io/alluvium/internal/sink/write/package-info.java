/** The writers of every job: batches of rows go in, and durable files come out ahead of each barrier. */
@NullMarked
package io.alluvium.internal.sink.write;

import org.jspecify.annotations.NullMarked;

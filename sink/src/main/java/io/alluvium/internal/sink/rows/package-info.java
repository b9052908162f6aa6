/** The elements of a user's stream, {@code RowData} or Avro records, to vectors. */
@NullMarked
package io.alluvium.internal.sink.rows;

import org.jspecify.annotations.NullMarked;

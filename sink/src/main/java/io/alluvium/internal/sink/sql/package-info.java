/** {@code 'connector' = 'alluvium'} in Flink SQL. Its option names are public, and may never change. */
@NullMarked
package io.alluvium.internal.sink.sql;

import org.jspecify.annotations.NullMarked;

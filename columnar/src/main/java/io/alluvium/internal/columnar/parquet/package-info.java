/** Vectors to Parquet files and back. parquet-java supplies the metadata structures; the pages are coded here. */
@NullMarked
package io.alluvium.internal.columnar.parquet;

import org.jspecify.annotations.NullMarked;

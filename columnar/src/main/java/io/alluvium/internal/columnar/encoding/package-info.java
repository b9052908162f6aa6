/** Parquet's value encodings, as loops over primitive arrays. Nothing here knows of types, pages or files. */
@NullMarked
package io.alluvium.internal.columnar.encoding;

import org.jspecify.annotations.NullMarked;

/** Rows into files: rowgroup buffers per partition under one memory budget, and each file's statistics and tags. */
@NullMarked
package io.alluvium.internal.table.write;

import org.jspecify.annotations.NullMarked;

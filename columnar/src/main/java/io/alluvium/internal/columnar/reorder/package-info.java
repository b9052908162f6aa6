/** Row reordering: finds an order in which a rowgroup compresses better, and writes it so if that proves true. */
@NullMarked
package io.alluvium.internal.columnar.reorder;

import org.jspecify.annotations.NullMarked;

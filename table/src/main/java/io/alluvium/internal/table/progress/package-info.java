/** How far each pipeline has read its input, which the table alone knows. */
@NullMarked
package io.alluvium.internal.table.progress;

import org.jspecify.annotations.NullMarked;

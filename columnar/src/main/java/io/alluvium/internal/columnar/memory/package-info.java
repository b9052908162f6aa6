/** The one owner of the heap: a budget per command or slot, from which all that is large borrows. */
@NullMarked
package io.alluvium.internal.columnar.memory;

import org.jspecify.annotations.NullMarked;

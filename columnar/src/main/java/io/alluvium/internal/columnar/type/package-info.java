/** Delta Lake's data types, and the rules by which two schemas become one. */
@NullMarked
package io.alluvium.internal.columnar.type;

import org.jspecify.annotations.NullMarked;

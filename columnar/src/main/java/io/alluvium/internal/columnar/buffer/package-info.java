/** Where the rows of one partition wait until they make a rowgroup. */
@NullMarked
package io.alluvium.internal.columnar.buffer;

import org.jspecify.annotations.NullMarked;

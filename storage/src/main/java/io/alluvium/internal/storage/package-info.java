/** Where a table's bytes live, behind the few operations that an object store also has. */
@NullMarked
package io.alluvium.internal.storage;

import org.jspecify.annotations.NullMarked;

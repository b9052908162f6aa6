/** The operations that change a table, each with its conflict rule and its files, and the loop that commits them. */
@NullMarked
package io.alluvium.internal.table.commit;

import org.jspecify.annotations.NullMarked;

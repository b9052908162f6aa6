/** The rowgroup directory: the tags on data files, and the states that are derived from them. */
@NullMarked
package io.alluvium.internal.table.rowgroups;

import org.jspecify.annotations.NullMarked;

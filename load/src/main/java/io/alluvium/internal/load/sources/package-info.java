/** What a load reads, each kind behind one interface: the columns that it has, and its rows in the table's shape. */
@NullMarked
package io.alluvium.internal.load.sources;

import org.jspecify.annotations.NullMarked;

/** The one stage that filters, shapes and checks rows on their way into a table. */
@NullMarked
package io.alluvium.internal.table.rows;

import org.jspecify.annotations.NullMarked;

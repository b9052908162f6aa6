/** How fast other engines read a table after many small commits, beside the table that Spark leaves. */
@NullMarked
package io.alluvium.internal.bench.scan;

import org.jspecify.annotations.NullMarked;

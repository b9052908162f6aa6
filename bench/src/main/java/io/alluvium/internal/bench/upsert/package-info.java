/** The case that keeps a keyed table current under a stream of updates. */
@NullMarked
package io.alluvium.internal.bench.upsert;

import org.jspecify.annotations.NullMarked;

/** The cases that pour a topic into a table. */
@NullMarked
package io.alluvium.internal.bench.ingest;

import org.jspecify.annotations.NullMarked;

/** The sink for users' own jobs: its options, and the operators behind the DataStream builder and the SQL connector. */
@NullMarked
package io.alluvium.internal.sink.library;

import org.jspecify.annotations.NullMarked;

/** Messages as changes to a keyed table: tombstones, message keys, and Debezium's events. */
@NullMarked
package io.alluvium.internal.schemas.changes;

import org.jspecify.annotations.NullMarked;

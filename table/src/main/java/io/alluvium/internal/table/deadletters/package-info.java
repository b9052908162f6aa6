/** The table of messages that could not become rows, and how it commits in step with its main table. */
@NullMarked
package io.alluvium.internal.table.deadletters;

import org.jspecify.annotations.NullMarked;

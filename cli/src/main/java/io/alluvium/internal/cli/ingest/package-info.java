/** The commands that read topics into a table, and look after its offsets. */
@NullMarked
package io.alluvium.internal.cli.ingest;

import org.jspecify.annotations.NullMarked;

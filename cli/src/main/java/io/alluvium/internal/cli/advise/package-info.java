/** Finds what keeps a table from being small and quick to read, and the command that fixes it. */
@NullMarked
package io.alluvium.internal.cli.advise;

import org.jspecify.annotations.NullMarked;

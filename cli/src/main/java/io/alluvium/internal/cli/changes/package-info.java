/** The commands that delete rows and that read the change data feed. */
@NullMarked
package io.alluvium.internal.cli.changes;

import org.jspecify.annotations.NullMarked;

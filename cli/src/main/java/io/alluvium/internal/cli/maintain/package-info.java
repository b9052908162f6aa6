/** The commands that keep a table in shape, and those that check and restore it. */
@NullMarked
package io.alluvium.internal.cli.maintain;

import org.jspecify.annotations.NullMarked;

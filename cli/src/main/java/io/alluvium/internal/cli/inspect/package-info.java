/** The commands that look inside a table. */
@NullMarked
package io.alluvium.internal.cli.inspect;

import org.jspecify.annotations.NullMarked;

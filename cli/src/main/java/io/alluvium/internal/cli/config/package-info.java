/** The command that shows and changes a table's settings. */
@NullMarked
package io.alluvium.internal.cli.config;

import org.jspecify.annotations.NullMarked;

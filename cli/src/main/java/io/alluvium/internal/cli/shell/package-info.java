/** What every command stands on: parsing, exit statuses, error messages, output, progress, logs and Ctrl-C. */
@NullMarked
package io.alluvium.internal.cli.shell;

import org.jspecify.annotations.NullMarked;

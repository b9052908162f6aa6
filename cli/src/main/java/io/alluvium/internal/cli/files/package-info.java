/** The commands that read users' files: load and produce. */
@NullMarked
package io.alluvium.internal.cli.files;

import org.jspecify.annotations.NullMarked;

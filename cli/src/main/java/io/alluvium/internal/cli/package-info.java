/** The entry point of the command line, and the list of its commands. */
@NullMarked
package io.alluvium.internal.cli;

import org.jspecify.annotations.NullMarked;

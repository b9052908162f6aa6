/** The failures that a user is meant to read. Every module throws these; the CLI prints only their message. */
@NullMarked
package io.alluvium.internal.errors;

import org.jspecify.annotations.NullMarked;

/** A message, what it may hold, and the ways in which it can be bad. */
@NullMarked
package io.alluvium.internal.schemas.messages;

import org.jspecify.annotations.NullMarked;

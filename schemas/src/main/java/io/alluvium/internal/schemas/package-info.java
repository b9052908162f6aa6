/** Messages to rows: the decoders that jobs use, their settings, and the limits of a message. */
@NullMarked
package io.alluvium.internal.schemas;

import org.jspecify.annotations.NullMarked;

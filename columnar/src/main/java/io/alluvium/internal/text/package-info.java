/** Durations, sizes and times, as users type them. */
@NullMarked
package io.alluvium.internal.text;

import org.jspecify.annotations.NullMarked;

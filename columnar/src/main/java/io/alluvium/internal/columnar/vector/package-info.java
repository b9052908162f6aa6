/** Growable columns of primitive values, which decoders append to and segment encoders read whole. */
@NullMarked
package io.alluvium.internal.columnar.vector;

import org.jspecify.annotations.NullMarked;

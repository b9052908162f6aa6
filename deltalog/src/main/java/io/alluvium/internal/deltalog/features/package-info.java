/** Delta's table features, one object each, and the list of them that every commit passes through. */
@NullMarked
package io.alluvium.internal.deltalog.features;

import org.jspecify.annotations.NullMarked;

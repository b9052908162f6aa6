/** What all of Alluvium's Flink operators share: their slot's resources, their failures, and what passes between them. */
@NullMarked
package io.alluvium.internal.sink;

import org.jspecify.annotations.NullMarked;

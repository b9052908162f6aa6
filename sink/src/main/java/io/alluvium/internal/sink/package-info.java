/** The Flink operators that write rowgroups and commit them with the progress that they cover. */
@NullMarked
package io.alluvium.internal.sink;

import org.jspecify.annotations.NullMarked;

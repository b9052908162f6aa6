/** JMH benchmarks of the hot loops, for those who change them. */
@NullMarked
package io.alluvium.internal.bench.loops;

import org.jspecify.annotations.NullMarked;

/** A long, steady run, in which the job's heap, threads and open files must stay flat. */
@NullMarked
package io.alluvium.internal.bench.soak;

import org.jspecify.annotations.NullMarked;

/** Stock Flink jobs, doing what each case has Alluvium do. */
@NullMarked
package io.alluvium.internal.bench.flink;

import org.jspecify.annotations.NullMarked;

/** Spark with Delta, doing what each case has Alluvium do. */
@NullMarked
package io.alluvium.internal.bench.spark;

import org.jspecify.annotations.NullMarked;

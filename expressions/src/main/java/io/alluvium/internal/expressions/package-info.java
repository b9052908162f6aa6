/** Spark's SQL expressions over vectors, and what bounds prove about them. */
@NullMarked
package io.alluvium.internal.expressions;

import org.jspecify.annotations.NullMarked;

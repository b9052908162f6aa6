/** The process in which the whole-system tests run Spark. */
@NullMarked
package io.alluvium.internal.it.spark;

import org.jspecify.annotations.NullMarked;

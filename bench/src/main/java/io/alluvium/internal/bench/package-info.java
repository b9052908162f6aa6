/** The benchmark's command line, and its list of cases. */
@NullMarked
package io.alluvium.internal.bench;

import org.jspecify.annotations.NullMarked;

/** Bulk loading: files are decoded in parallel, written in their order, and committed as one version. */
@NullMarked
package io.alluvium.internal.load;

import org.jspecify.annotations.NullMarked;

/** Messages to fill topics with. Each workload gives the same ones every time. */
@NullMarked
package io.alluvium.internal.bench.workload;

import org.jspecify.annotations.NullMarked;

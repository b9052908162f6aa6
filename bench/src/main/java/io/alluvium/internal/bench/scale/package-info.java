/** Cases that grow one thing tenfold or more: a table's files, its commits, or the writers that feed its committer. */
@NullMarked
package io.alluvium.internal.bench.scale;

import org.jspecify.annotations.NullMarked;

/** What every case needs: a broker, measured processes, the facts of a table, and a printed comparison. */
@NullMarked
package io.alluvium.internal.bench.frame;

import org.jspecify.annotations.NullMarked;

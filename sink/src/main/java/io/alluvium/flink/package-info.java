/** The public API: {@link io.alluvium.flink.AlluviumSink}. It stays compatible from release to release. */
@NullMarked
package io.alluvium.flink;

import org.jspecify.annotations.NullMarked;

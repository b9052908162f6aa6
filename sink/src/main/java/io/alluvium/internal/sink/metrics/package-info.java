/** What the operators tell Flink's metric system. Dashboards and alerts rest on the names, so none may change. */
@NullMarked
package io.alluvium.internal.sink.metrics;

import org.jspecify.annotations.NullMarked;

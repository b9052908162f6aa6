/** The demo: a shop's click stream through a real broker and real Flink into a table. */
@NullMarked
package io.alluvium.internal.cli.demo;

import org.jspecify.annotations.NullMarked;

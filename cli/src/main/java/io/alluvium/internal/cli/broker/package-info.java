/** A real Kafka broker inside this process, for the demo, for trying things and for tests. */
@NullMarked
package io.alluvium.internal.cli.broker;

import org.jspecify.annotations.NullMarked;

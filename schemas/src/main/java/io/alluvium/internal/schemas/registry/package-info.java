/** A client for the REST API of Confluent's Schema Registry and of servers that follow it. */
@NullMarked
package io.alluvium.internal.schemas.registry;

import org.jspecify.annotations.NullMarked;

/** Avro bytes to vectors, by a plan that is made once per writer schema. Avro's library only parses schemas. */
@NullMarked
package io.alluvium.internal.schemas.avro;

import org.jspecify.annotations.NullMarked;

/** JSON tokens to vectors, by readers that follow the batch's schema, and the inference of types for new fields. */
@NullMarked
package io.alluvium.internal.schemas.json;

import org.jspecify.annotations.NullMarked;

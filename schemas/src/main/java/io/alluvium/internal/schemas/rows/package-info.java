/** What all formats share: a batch whose schema grows, and the checks that a value passes on its way in. */
@NullMarked
package io.alluvium.internal.schemas.rows;

import org.jspecify.annotations.NullMarked;

/** Tables on Amazon S3 and compatible stores. The service loader finds it, and only for a table that is there. */
@NullMarked
package io.alluvium.internal.s3;

import org.jspecify.annotations.NullMarked;

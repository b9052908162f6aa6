package io.alluvium.internal.storage;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * The URIs that a {@link Storage} opens. Its class has a public constructor that takes the {@link TableLocation}, and
 * a line in {@code META-INF/services/io.alluvium.internal.storage.Storage}.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface Schemes {
    /** In lower case. */
    String[] value();

    /** How a location is written, such as {@code s3://BUCKET/FOLDER}. */
    String pattern();
}

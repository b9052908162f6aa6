package io.alluvium.internal.schemas.rows;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;

/** Text from a message, made fit for one line of an error. */
public final class Excerpt {
    private static final int LENGTH = 80;

    private Excerpt() {}

    public static String of(String text) {
        return CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(text, LENGTH, "..."), '?');
    }

    public static String quoted(String text) {
        return '"' + of(text) + '"';
    }
}

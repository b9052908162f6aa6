package io.alluvium.internal.errors;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Hints for misspelt names. */
public final class Spelling {
    private Spelling() {}

    /** A sentence such as " Did you mean compression?", with its leading space, or nothing if no name is close. */
    public static String hint(String typed, Collection<String> known) {
        int tolerance = Math.min(3, typed.length() / 3 + 1);
        return known.stream()
                .filter(name -> distance(typed, name) <= tolerance || (typed.length() > 4 && name.contains(typed)))
                .min(comparingInt(name -> distance(typed, name)))
                .map(name -> " Did you mean " + name + "?")
                .orElse("");
    }

    private static int distance(String one, String other) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
    }
}

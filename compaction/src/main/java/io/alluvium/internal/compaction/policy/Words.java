package io.alluvium.internal.compaction.policy;

import java.util.Locale;

/** The wording that reasons share. */
public final class Words {
    private Words() {}

    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }
}

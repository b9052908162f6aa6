package io.alluvium.internal.cli.report;

import com.google.common.base.Ascii;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What is wrong with some dead letters: their error, less the values that it quotes from each message. */
record Reason(String text, int count) {
    private static final int LONGEST_ERROR = 1000;
    private static final String NUMBER = "\\d[\\d,]*\\w*";

    /** The parts of an error that come from the table, a schema or ourselves, though they have digits or quotes. */
    private static final String RULE = String.join(
            "|",
            "\\bField [^\"]*?: ",
            "\\bconstraint \\S+: CHECK \\(.*",
            "\\bCHECK \\(.*",
            "[^\\s\":]+ is (?:null|too long for|not UTF-8,)",
            "\\b(?:like|as in|such as|[Ee]xpect(?:ed|ing)) .*",
            "\\bwhich (?:is|takes) [^\"]*?(?:\\. |\\.?$)",
            "\\b\\p{Alpha}+\\(\\d+(?:, ?-?\\d+)?\\)",
            "\\b(?:limit (?:of|is)|maximum allowed|more than|longer than|at most|over|plus|schema has|schema id(?: of)?)"
                    + " \\(?" + NUMBER,
            "\\b0 or 1\\b");

    /** A value may hold quotation marks itself, so it runs to the last one. */
    private static final String VALUE =
            "\".*\"|(?<!\\w)'.*?'(?=[: ,)]|\\.?$)|(?<![\\w-])-?\\d[\\w.:+-]*\\b" + "|(?<=^|: )(?:true|false)\\b";

    private static final Pattern PARTS = Pattern.compile("(" + RULE + ")|" + VALUE, Pattern.DOTALL);

    /** Whatever is not known to be a rule is taken for a value, so that a new error hides too much and not too little. */
    static String of(String error) {
        return PARTS.matcher(Ascii.truncate(error, LONGEST_ERROR, "\""))
                .replaceAll(part -> part.group(1) == null ? "…" : Matcher.quoteReplacement(part.group()));
    }
}

package io.alluvium.internal.expressions;

import com.google.common.base.Ascii;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * The pattern of RLIKE. Java's matcher backtracks, so one value can keep it busy for years. Such a value is an error:
 * any answer would be a guess, and would drop, keep or delete a row by it.
 */
final class Regex {
    /** About a second's work, and a share for each character, so that a sound pattern passes on text of any length. */
    private static final long MAX_STEPS = 100_000_000;

    private static final long MAX_STEPS_PER_CHARACTER = 200;

    private final Pattern pattern;

    Regex(String regex) {
        try {
            pattern = Pattern.compile(regex);
        } catch (PatternSyntaxException e) {
            throw new UsageException("'" + regex + "' is not a regular expression: " + e.getDescription(), e);
        }
    }

    boolean isFoundIn(String text) {
        try {
            return pattern.matcher(new MeteredText(text)).find();
        } catch (StackOverflowError e) {
            throw refusal(text, "repeats a group too often", "Write [ab]* for (a|b)*, or make it possessive: (a|b)*+.");
        }
    }

    private AlluviumException refusal(String text, String fault, String cure) {
        return new AlluviumException("The pattern '" + Ascii.truncate(pattern.pattern(), 200, "...") + "' of RLIKE "
                + fault + " on a value of " + text.length() + " characters. " + cure);
    }

    /** Counts the matcher's steps by the characters that it looks at. */
    private final class MeteredText implements CharSequence {
        private final String text;
        private long stepsLeft;

        MeteredText(String text) {
            this.text = text;
            stepsLeft = MAX_STEPS + MAX_STEPS_PER_CHARACTER * text.length();
        }

        @Override
        public char charAt(int index) {
            if (--stepsLeft < 0) {
                throw refusal(
                        text,
                        "takes too long",
                        "Leave out a leading .* and repetitions within repetitions, such as (a+)+, or use LIKE.");
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}

package io.alluvium.internal.errors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Writes users' text into a command that a message suggests, so that it can be pasted and stays text. */
public final class ShellWords {
    /** Control codes, and the marks that reverse the direction of the text after them. No terminal is given these. */
    public static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069]");

    /** zsh takes a word that starts with an equals sign for the path of a program. */
    private static final Pattern PLAIN = Pattern.compile("(?!=)[\\w@%+=:,./-]+");

    private ShellWords() {}

    /** A line for a POSIX shell. It ends its message, as a quotation mark or a full stop would be pasted with it. */
    public static String line(Object... words) {
        return Arrays.stream(words).map(word -> quote(word.toString())).collect(joining(" "));
    }

    public static String quote(String word) {
        if (UNPRINTABLE.matcher(word).find()) {
            return printed(word);
        }
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Not every shell has {@code $'\t'}, but only that keeps a line break at the end of a word. */
    private static String printed(String word) {
        StringBuilder escaped = new StringBuilder();
        for (byte code : word.getBytes(UTF_8)) {
            boolean plain = Character.isLetterOrDigit(code) || "/._,= ".indexOf(code) >= 0;
            escaped.append(plain ? Character.toString(code) : String.format("\\%03o", code & 0xff));
        }
        return word.endsWith("\n") ? "$'" + escaped + "'" : "\"$(printf '" + escaped + "')\"";
    }
}

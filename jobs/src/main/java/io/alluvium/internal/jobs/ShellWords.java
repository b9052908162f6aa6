package io.alluvium.internal.jobs;

/** Writes users' text into a command that a message suggests, so that it can be pasted and stays text. */
public final class ShellWords {
    private ShellWords() {}

    public static String quote(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}

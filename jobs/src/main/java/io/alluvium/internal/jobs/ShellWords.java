package io.alluvium.internal.jobs;

/** See {@link io.alluvium.internal.errors.ShellWords}. */
public final class ShellWords {
    private ShellWords() {}

    public static String quote(String word) {
        return io.alluvium.internal.errors.ShellWords.quote(word);
    }
}

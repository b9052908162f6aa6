package io.alluvium.internal.errors;

import com.google.errorprone.annotations.FormatMethod;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Words with options and commands among them: a sentence of a {@link Problem}, or a part of one. */
public record Phrase(String format, List<Serializable> arguments) implements Serializable {
    /** @param format as for {@link String#format} */
    @FormatMethod
    public static Phrase of(String format, @Nullable Object... arguments) {
        return new Phrase(format, Arrays.stream(arguments).map(Phrase::kept).toList());
    }

    /** An exception travels between processes, and must not hold on to a table or a message meanwhile. */
    private static Serializable kept(@Nullable Object argument) {
        return argument instanceof Term || argument instanceof Phrase || argument instanceof Number
                ? (Serializable) argument
                : String.valueOf(argument);
    }

    /** Empty if there are no words for one of its terms. */
    Optional<String> worded(Function<Term, Optional<String>> terms) {
        List<Object> words = new ArrayList<>();
        for (Serializable argument : arguments) {
            Optional<?> word = argument instanceof Phrase part
                    ? part.worded(terms)
                    : argument instanceof Term term ? terms.apply(term) : Optional.of(argument);
            if (word.isEmpty()) {
                return Optional.empty();
            }
            words.add(word.get());
        }
        return Optional.of(String.format(Locale.ROOT, format, words.toArray()));
    }

    /** In the words of the command line. */
    @Override
    public String toString() {
        return worded(term -> term.worded(Wording.COMMAND_LINE)).orElseThrow();
    }
}

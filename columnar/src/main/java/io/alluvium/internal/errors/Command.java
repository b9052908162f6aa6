package io.alluvium.internal.errors;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A call of the {@code alluvium} command, which the users of every front end have. It can be pasted into a shell. */
public record Command(List<String> words) implements Term {
    /** @param words what follows the program's name, one shell word each; an {@link Option} is its flag */
    public static Command of(Object... words) {
        return new Command(Arrays.stream(words)
                .map(word -> word instanceof Option option ? "--" + option.plain() : word.toString())
                .toList());
    }

    @Override
    public Optional<String> worded(Wording wording) {
        return Optional.of(plain());
    }

    @Override
    public String plain() {
        return "alluvium " + ShellWords.line(words.toArray());
    }
}

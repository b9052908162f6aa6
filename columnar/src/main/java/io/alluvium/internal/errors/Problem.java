package io.alluvium.internal.errors;

import com.google.errorprone.annotations.FormatMethod;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What went wrong or deserves a notice, and the ways out. An argument that is an {@link Option}, a {@link Command} or a
 * {@link Phrase} stays data until a front end words it; any other becomes text at once.
 *
 * @param passes whether trying again unchanged may cure it
 */
public record Problem(Phrase cause, List<Phrase> remedies, boolean passes) implements Serializable {
    public Problem {
        remedies = List.copyOf(remedies);
    }

    public static Problem of(String cause) {
        return of("%s", cause);
    }

    @FormatMethod
    public static Problem of(String cause, @Nullable Object... arguments) {
        return new Problem(Phrase.of(cause, arguments), List.of(), false);
    }

    /** Adds a way out, as a whole sentence. A front end that lacks an option in it leaves it out. */
    @FormatMethod
    public Problem remedy(String sentence, @Nullable Object... arguments) {
        return remedy(Phrase.of(sentence, arguments));
    }

    public Problem remedy(Phrase sentence) {
        return new Problem(
                cause, Stream.concat(remedies.stream(), Stream.of(sentence)).toList(), passes);
    }

    /** Puts the place in front of the cause, as it is: end it with its own colon and space. */
    @FormatMethod
    public Problem at(String place, @Nullable Object... arguments) {
        return new Problem(Phrase.of("%s%s", Phrase.of(place, arguments), cause), remedies, passes);
    }

    public Problem passing() {
        return new Problem(cause, remedies, true);
    }

    public String worded(Wording wording) {
        StringBuilder text =
                new StringBuilder(cause.worded(term -> term.worded(wording).or(() -> Optional.of(term.plain())))
                        .orElseThrow());
        for (Phrase remedy : remedies) {
            remedy.worded(term -> term.worded(wording))
                    .ifPresent(words -> text.append(' ').append(words));
        }
        return text.toString();
    }

    /** In the words of the command line. */
    @Override
    public String toString() {
        return worded(Wording.COMMAND_LINE);
    }
}

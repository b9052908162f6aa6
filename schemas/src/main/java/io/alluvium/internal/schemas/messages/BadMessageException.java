package io.alluvium.internal.schemas.messages;

import com.google.errorprone.annotations.FormatMethod;
import io.alluvium.internal.errors.Problem;
import org.jspecify.annotations.Nullable;

/** A message that cannot become rows, whereas its neighbours may. It has no stack trace, as floods of these happen. */
public class BadMessageException extends Exception {
    private static final long serialVersionUID = 2;

    private Problem problem;
    private String field = "";

    /** @param cause sentences that also read well after a field's name and a colon */
    public BadMessageException(String cause) {
        this(Problem.of(cause));
    }

    public BadMessageException(Problem problem) {
        super(null, null, false, false);
        this.problem = problem;
    }

    /** Adds a way out, as {@link Problem#remedy} does. */
    @FormatMethod
    public BadMessageException remedy(String sentence, @Nullable Object... arguments) {
        problem = problem.remedy(sentence, arguments);
        return this;
    }

    /** Adds the name of an enclosing field to the path, as the exception passes through that field's reader. */
    public BadMessageException within(String name) {
        field = field.isEmpty() ? name : name + "." + field;
        return this;
    }

    /** The dotted path of the field at fault, which is empty if the fault lies with the whole message. */
    public String field() {
        return field;
    }

    /** Its cause begins with the field. */
    public Problem problem() {
        return field.isEmpty() ? problem : problem.at("Field %s: ", field);
    }

    @Override
    public String getMessage() {
        // A flood of these is spared the making of a second problem.
        return field.isEmpty() ? problem.toString() : "Field " + field + ": " + problem;
    }
}

package io.alluvium.internal.schemas.messages;

/** A message that cannot become rows, whereas its neighbours may. It has no stack trace, as floods of these happen. */
public class BadMessageException extends Exception {
    private static final long serialVersionUID = 1;

    private final String reason;
    private String field = "";

    /** @param reason the cause and the way out, as sentences that also read well after a field's name and a colon */
    public BadMessageException(String reason) {
        super(null, null, false, false);
        this.reason = reason;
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

    public String reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return field.isEmpty() ? reason : "Field " + field + ": " + reason;
    }
}

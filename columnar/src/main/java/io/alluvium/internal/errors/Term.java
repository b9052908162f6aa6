package io.alluvium.internal.errors;

import java.io.Serializable;
import java.util.Optional;

/** Something that users type, and that each front end spells in its own way. */
public sealed interface Term extends Serializable permits Option, Option.Value, Command {
    /** Empty if that front end's users do not have it. */
    Optional<String> worded(Wording wording);

    /** Its bare name, for a cause, which cannot be left out. */
    String plain();
}

package io.alluvium.internal.errors;

import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one front end spells options. */
public interface Wording extends Serializable {
    /** Of the command and of the job's jar. Logs and dead letters use it too. */
    Wording COMMAND_LINE = (option, value) -> Optional.of("--" + option.plain() + (value == null ? "" : " " + value));

    /** Empty if its users have no such option. */
    Optional<String> option(Option option, @Nullable String value);
}

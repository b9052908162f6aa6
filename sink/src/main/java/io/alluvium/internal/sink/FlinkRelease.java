package io.alluvium.internal.sink;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** The Flink that this code has been given to, which may be older than the one that it was compiled with. */
public record FlinkRelease(String version) {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

    public static FlinkRelease running() {
        return new FlinkRelease(EnvironmentInformation.getVersion());
    }

    /** Refuses a Flink on which a job would fail later, for a missing method. */
    public void checkSupported() {
        if (!isAtLeast(2, 0)) {
            throw new UsageException(Problem.of("Alluvium needs Flink 2.0 or later, and this is Flink %s.", version)
                    .remedy("Use a newer cluster, or the alluvium command, which brings its own Flink."));
        }
    }

    /** A build that does not give its number counts as a recent one. */
    public boolean isAtLeast(int major, int minor) {
        Matcher numbers = NUMBERS.matcher(version);
        if (!numbers.lookingAt()) {
            return true;
        }
        int ownMajor = Integer.parseInt(numbers.group(1));
        return ownMajor > major || (ownMajor == major && Integer.parseInt(numbers.group(2)) >= minor);
    }
}

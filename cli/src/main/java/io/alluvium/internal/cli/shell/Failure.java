package io.alluvium.internal.cli.shell;

import com.google.common.base.Throwables;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.util.SerializedThrowable;
import org.apache.kafka.common.KafkaException;
import picocli.CommandLine.ExitCode;

/** What a user is told about a throwable: the cause that was written for them, out of whatever wraps it. */
public record Failure(String message, int status) {
    static final Failure INTERRUPTED =
            new Failure("Interrupted. What was committed stays; the rest has changed nothing.");

    private Failure(String message) {
        this(message, ExitCode.SOFTWARE);
    }

    /** For a failure of one part, after which the command goes on. */
    public static String describe(Throwable thrown) {
        return of(thrown).message;
    }

    static Failure of(Throwable thrown) {
        List<Throwable> causes = causes(thrown);
        Throwable root = causes.get(causes.size() - 1);
        return first(causes, AlluviumException.class::isInstance)
                .map(known -> new Failure(words(known), known instanceof UsageException ? 2 : 1))
                .or(() -> first(causes, OutOfMemoryError.class::isInstance).map(Failure::outOfMemory))
                .or(() -> first(causes, Failure::describesInputOutput).map(cause -> new Failure(withRoot(cause, root))))
                .or(() -> first(causes, Failure::isUnpackFailure).map(Failure::noRoomForLibrary))
                .or(() -> first(causes, KafkaException.class::isInstance)
                        .map(cause -> new Failure("Kafka: " + withRoot(cause, root))))
                .orElseGet(() -> new Failure("Unexpected " + root + ". --debug shows where it came from, as does the"
                        + " log in " + LogFile.folder() + "."));
    }

    private static List<Throwable> causes(Throwable thrown) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause : Throwables.getCausalChain(thrown)) {
            if (cause instanceof SerializedThrowable sent) {
                Throwable original = sent.deserializeError(Failure.class.getClassLoader());
                if (!(original instanceof SerializedThrowable)) {
                    causes.addAll(causes(original));
                    break;
                }
            }
            causes.add(cause);
        }
        return causes;
    }

    private static Optional<Throwable> first(List<Throwable> causes, Predicate<Throwable> wanted) {
        return causes.stream().filter(wanted).findFirst();
    }

    /** A wrapper that was given no words of its own repeats its cause, class name included. */
    private static boolean describesInputOutput(Throwable cause) {
        return (cause instanceof IOException || cause instanceof UncheckedIOException)
                && !String.valueOf(cause.getCause()).equals(cause.getMessage());
    }

    /** zstd copies its native library to the temporary folder, so a full disk can strike there first. */
    private static boolean isUnpackFailure(Throwable cause) {
        return cause instanceof ExceptionInInitializerError && words(cause).startsWith("Cannot unpack");
    }

    private static Failure noRoomForLibrary(Throwable cause) {
        return new Failure(words(cause) + ". Free some space in " + System.getProperty("java.io.tmpdir")
                + ", or name another folder, as in JAVA_OPTS=-Djava.io.tmpdir=/var/tmp.");
    }

    private static Failure outOfMemory(Throwable error) {
        return new Failure("Java ran out of memory (" + words(error) + ") with a heap of "
                + (MemoryBudget.PROCESS_HEAP >> 20)
                + " MB. Give it more, as in JAVA_OPTS=-Xmx4g, or lower --memory or --parallelism.");
    }

    private static String withRoot(Throwable cause, Throwable root) {
        // A whole sentence was written for the user, and Kafka's or the system's words would only blur it.
        return words(cause).endsWith(".") || words(cause).contains(words(root))
                ? words(cause)
                : words(cause) + ": " + words(root);
    }

    private static String words(Throwable cause) {
        String message = cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            return message + ": no such file or folder";
        }
        if (cause instanceof AccessDeniedException) {
            return message + ": permission denied";
        }
        if (cause instanceof FileAlreadyExistsException) {
            return message + ": a file of that name is in the way";
        }
        if (cause instanceof NotDirectoryException) {
            return message + ": not a folder";
        }
        return message == null ? cause.getClass().getSimpleName() : message;
    }
}

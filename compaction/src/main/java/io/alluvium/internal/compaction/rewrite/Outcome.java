package io.alluvium.internal.compaction.rewrite;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.log.DataFile;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of a step at a rewriter. */
public sealed interface Outcome extends Serializable {
    /**
     * Durable files that no commit names yet.
     *
     * @param files for each of the step's targets, its files in the order of its rows
     * @param schema the table's when they were written
     */
    record Written(List<List<DataFile>> files, StructType schema) implements Outcome {
        public List<DataFile> allFiles() {
            return files.stream().flatMap(List::stream).toList();
        }
    }

    /**
     * Nothing is left of the attempt.
     *
     * @param unreadable the input that is to blame, if one is
     */
    record Failed(String message, @Nullable DataFile unreadable) implements Outcome {
        public static Failed of(Throwable error, @Nullable DataFile unreadable) {
            if (error instanceof OutOfMemoryError) {
                return new Failed("The heap is too small for it. Raise -Xmx, or lower rowgroup.max-rows.", null);
            }
            boolean forUsers = error instanceof AlluviumException || error instanceof UncheckedIOException;
            return new Failed(forUsers ? String.valueOf(error.getMessage()) : error.toString(), unreadable);
        }

        /** The inputs that may be the cause. */
        public List<DataFile> suspects(Step step) {
            return unreadable != null ? List.of(unreadable) : step.inputs();
        }
    }
}

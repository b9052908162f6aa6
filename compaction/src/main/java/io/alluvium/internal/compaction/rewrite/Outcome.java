package io.alluvium.internal.compaction.rewrite;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Table;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of a step at a rewriter. */
public sealed interface Outcome extends Serializable {
    /**
     * Durable files that no commit names yet.
     *
     * @param parts one for each of the step's targets
     * @param schema the table's when they were written
     */
    record Written(List<Part> parts, StructType schema) implements Outcome {
        public List<DataFile> allFiles() {
            return parts.stream().flatMap(part -> part.files.stream()).toList();
        }

        /** Deletes all that was written, which must be known to be uncommitted. */
        public void discard(Table table) {
            parts.forEach(part -> part.discard(table));
        }
    }

    /** A chore has made its own commit. */
    record Committed() implements Outcome {}

    /** Another writer came before a chore. */
    record Overtaken() implements Outcome {}

    /** @param files in the order of their rows */
    record Part(List<DataFile> files, MappingIndex mapping) implements Serializable {
        void discard(Table table) {
            table.discard(files);
            mapping.discard(table);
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

package io.alluvium.internal.sink.offsets;

import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.util.Map;
import java.util.Set;

/** The source's say in a commit. The committer's thread calls these. */
public interface CommitHooks extends AutoCloseable {
    /** Throws if another writer has left the table so that its positions are wrong. Also called when nothing was read. */
    default void checkTable(Progress progress) {}

    /** Throws if what has been read from these inputs must not be committed. */
    void check(Progress progress, Set<String> inputs, Tally tally);

    /** The properties that a dead-letter table needs, so that letters of these inputs can be replayed. */
    Map<String, String> replayProperties(Progress progress, Set<String> inputs, TableSnapshot deadLetters);

    void committed(Progress progress, Tally tally);

    @Override
    void close();
}

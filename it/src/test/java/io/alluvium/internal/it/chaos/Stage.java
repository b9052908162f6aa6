package io.alluvium.internal.it.chaos;

import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage.Action;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A kind of storage under a {@link Weather}, and the way to run and kill a job on it. */
interface Stage extends AutoCloseable {
    /**
     * Starts {@code ingest} with these options and the stage's table.
     *
     * @param beforeEachFile holds this job up, on a stage that can tell its jobs' calls apart
     */
    Running start(List<Object> options, Action beforeEachFile);

    /** From now on the job changes nothing, and so cleans nothing up. */
    void kill(Running job);

    /** The table out of the weather. */
    TableLocation sheltered();

    /** The table, or the one beside it with this ending, in a local folder. */
    Path folder(String suffix);

    @Override
    void close() throws IOException;
}

package io.alluvium.internal.it.chaos;

import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.table.storage.TableLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A kind of storage under a {@link Weather}, and the way to run and kill a job on it. */
interface Stage extends AutoCloseable {
    /** Starts {@code ingest} with these options and the stage's table. */
    Running start(List<Object> options);

    /** From now on the job changes nothing, and so cleans nothing up. */
    void kill(Running job);

    /** The table out of the weather. */
    TableLocation sheltered();

    /** The table, or the one beside it with this ending, in a local folder. */
    Path folder(String suffix);

    @Override
    void close() throws IOException;
}

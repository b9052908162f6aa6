package io.alluvium.internal.it.chaos;

import static java.nio.file.StandardOpenOption.CREATE;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Action;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A local folder, and jobs in this JVM, which start at a fraction of a process's cost. No retry stands between a fault
 * and the commit protocol. A killed job is cut off from storage for good, which to the table is the same as its death.
 */
final class DiskStage implements Stage {
    private static final String COPY = "copy";

    private final Path table;
    private final FaultyStorage storage;
    private final Map<Running, String> copies = new ConcurrentHashMap<>();
    private final Map<String, Action> holdUps = new ConcurrentHashMap<>();
    private final Set<String> killed = ConcurrentHashMap.newKeySet();

    DiskStage(Path table, Weather weather) {
        this.table = table;
        storage = FaultyStorage.at(table);
        storage.intercept((call, location, path, real) -> {
            String copy = location.options().get(COPY);
            if (copy == null) {
                // A command that the suite runs, and not a job.
                real.run();
                return;
            }
            if (call == Call.CREATE) {
                holdUps.get(copy).run();
            }
            if (killed.contains(copy)) {
                throw new AlluviumException("This copy is dead.");
            }
            if (!weather.pass(kindOf(call), path, real)) {
                throw new IOException("Injected.");
            }
        });
    }

    private static Weather.Kind kindOf(Call call) {
        double percent =
                switch (call) {
                    case WRITE -> 0.2;
                    case STAT, READ_RANGE -> 0.6;
                    case READ, OPEN, CREATE, CLOSE -> 2.5;
                    case LIST -> 6;
                    case DELETE -> 15;
                    case CREATE_IF_ABSENT -> 40;
                    case REPLACE -> 70;
                };
        boolean writes = call == Call.CREATE_IF_ABSENT || call == Call.REPLACE || call == Call.DELETE;
        return new Weather.Kind("disk " + call, percent, writes);
    }

    @Override
    public Running start(List<Object> options, Action beforeEachFile) {
        String copy = Integer.toString(copies.size());
        holdUps.put(copy, beforeEachFile);
        Running job = Cli.start("ingest", "--table", storage.location(), "--storage", COPY + "=" + copy, options);
        copies.put(job, copy);
        return job;
    }

    @Override
    public void kill(Running job) {
        killed.add(copies.get(job));
        job.interrupt();
    }

    @Override
    public TableLocation sheltered() {
        return TableLocation.of(table);
    }

    @Override
    public Path folder(String suffix) {
        return table.resolveSibling(table.getFileName() + suffix);
    }

    @Override
    public void close() {
        copies.keySet().forEach(this::kill);
        copies.keySet().forEach(Running::close);
    }
}

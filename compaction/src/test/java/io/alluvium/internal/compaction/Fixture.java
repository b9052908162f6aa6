package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.compaction.vacuum.VacuumResult.Cause;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.testing.Arbitrary;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.text.Durations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** A real table of ids on storage that can be made to fail, and the things that tests do to it. */
public final class Fixture {
    public final Path folder;
    public final FaultyStorage storage;
    public final Table table;
    private final Set<Long> expected = new TreeSet<>();
    private long nextId;

    public Fixture(Path folder, String... settings) {
        this.folder = folder;
        storage = FaultyStorage.at(folder);
        table = Tables.create(
                storage.location(), TableDefinition.of(Tables.IDS).withSettings(Tables.settings(settings)));
    }

    /** One commit for each count. */
    public synchronized void append(int... counts) {
        for (int count : counts) {
            Tables.append(table, Tables.ids(nextId, nextId + count));
            LongStream.range(nextId, nextId + count).forEach(expected::add);
            nextId += count;
        }
    }

    /** Marks rows in their files' bitmaps, as a keyed writer does. */
    public synchronized void delete(LongPredicate ids) {
        new Arbitrary(attempt -> {
                    TableSnapshot snapshot = attempt.snapshot();
                    Map<DataFile, RoaringBitmap> bitmaps = new LinkedHashMap<>();
                    for (DataFile file : snapshot.files()) {
                        RoaringBitmap deleted = table.deleteBitmaps().read(file).clone();
                        try (TableReader reader = TableReader.open(snapshot, file)) {
                            for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
                                for (int row = 0; row < batch.size(); row++) {
                                    if (ids.test(((LongVector) batch.child(0)).get(row))) {
                                        deleted.add(reader.position(row));
                                        bitmaps.put(file, deleted);
                                    }
                                }
                            }
                        }
                    }
                    return Actions.of(
                            table.deleteBitmaps().write(bitmaps, attempt.files()),
                            List.copyOf(bitmaps.keySet()),
                            Notes.of("DELETE"));
                })
                .commit(table);
        expected.removeIf(ids::test);
    }

    /** The same table as another process sees it, this much later. */
    public Table later(String duration) {
        return Table.open(table.location(), Clock.offset(Clock.systemUTC(), Durations.parse(duration)));
    }

    public Summary run(Goal goal) {
        try {
            return new Compactor(table).run(goal);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Runs a compactor that lets something happen after each step is written, before it is committed. */
    public Summary run(Goal goal, Runnable meanwhile) throws InterruptedException {
        return new Compactor(table, interleaving(new RewriterPool(MemoryBudget.PROCESS), meanwhile), Listener.SILENT)
                .run(goal);
    }

    static StepRunner interleaving(StepRunner rewriters, Runnable meanwhile) {
        return new StepRunner() {
            @Override
            public int capacity() {
                return 1;
            }

            @Override
            public void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done) {
                CompletableFuture<Outcome> outcome = new CompletableFuture<>();
                rewriters.start(table, step, cancelled, outcome::complete);
                outcome.join();
                meanwhile.run();
                done.accept(outcome.join());
            }
        };
    }

    public List<Rowgroup> rowgroups() {
        return RowgroupDirectory.of(table.snapshot()).rowgroups();
    }

    public List<Long> rowgroupRows() {
        return rowgroups().stream().map(Rowgroup::totalRows).toList();
    }

    public synchronized void assertRows() {
        assertThat(Tables.readIds(table)).isEqualTo(List.copyOf(expected));
    }

    public List<String> storedFiles() {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> file.getFileName().toString())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void assertNoOrphans() {
        assertThat(new Vacuum(table, new Retention(Duration.ofDays(1), Duration.ZERO, Duration.ofDays(1)))
                        .plan()
                        .garbage())
                .noneMatch(found -> found.cause() == Cause.ORPHAN);
    }

    /** Returns the file's name. */
    public String truncate(DataFile file) throws IOException {
        try (FileChannel channel = FileChannel.open(folder.resolve(file.id()), StandardOpenOption.WRITE)) {
            channel.truncate(file.size() / 2);
        }
        return file.id();
    }
}

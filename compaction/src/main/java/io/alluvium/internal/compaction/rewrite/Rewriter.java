package io.alluvium.internal.compaction.rewrite;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.policy.Target;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.RowgroupPacker;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out one step, on one thread. It holds one rowgroup at most, and one batch of the input. */
final class Rewriter {
    private static final Logger LOG = LoggerFactory.getLogger(Rewriter.class);

    private final Table table;
    private final long memory;
    private final BooleanSupplier cancelled;
    private final LongConsumer progress;
    private @Nullable DataFile unreadable;

    Rewriter(Table table, long memory, BooleanSupplier cancelled, LongConsumer progress) {
        this.progress = progress;
        this.table = table;
        this.memory = memory;
        this.cancelled = cancelled;
    }

    /** Never throws, as neither a bad file nor a full heap is a reason to restart the job around it. */
    Outcome rewrite(Step step) {
        List<List<DataFile>> files = new ArrayList<>();
        try {
            TableSnapshot snapshot = table.snapshot();
            for (Target target : step.targets()) {
                checkCancelled();
                files.add(write(snapshot, target));
            }
            return new Outcome.Written(files, snapshot.schema());
        } catch (RuntimeException | Error e) {
            LOG.info("The step {} of {} did not finish", step, table.location(), e);
            files.forEach(table::discard);
            return Outcome.Failed.of(e, unreadable);
        }
    }

    private List<DataFile> write(TableSnapshot snapshot, Target target) {
        if (target instanceof Target.Rowgroups rowgroups) {
            return encode(snapshot, target.slices(), rowgroups.mode());
        }
        if (target instanceof Target.DeltaFile delta) {
            return encode(snapshot, target.slices(), WriteMode.deltastore(delta.tags()));
        }
        try {
            return List.of(RowgroupPacker.pack(snapshot, target.slices()));
        } catch (AlluviumException e) {
            // If an input is the cause, reading it will say which.
            target.slices().forEach(slice -> read(snapshot, slice, batch -> {}));
            throw e;
        }
    }

    private List<DataFile> encode(TableSnapshot snapshot, List<FileSlice> slices, WriteMode mode) {
        try (TableWriter writer = new TableWriter(snapshot, mode, new MemoryBudget(memory))) {
            for (FileSlice slice : slices) {
                read(snapshot, slice, batch -> writer.write(slice.file().partition(), batch));
            }
            return writer.flush().files();
        }
    }

    private void read(TableSnapshot snapshot, FileSlice slice, Consumer<StructVector> batches) {
        StructType stored = snapshot.partitioning().fileSchema(snapshot.schema());
        DataFile file = slice.file();
        try (TableReader reader = blaming(file, () -> TableReader.open(snapshot, slice, stored))) {
            Supplier<Optional<StructVector>> next = () -> Optional.ofNullable(reader.next());
            for (Optional<StructVector> batch = blaming(file, next); batch.isPresent(); batch = blaming(file, next)) {
                checkCancelled();
                batches.accept(batch.get());
                progress.accept(batch.get().size());
            }
        }
    }

    /** An I/O error is not held against the file. */
    private <T> T blaming(DataFile file, Supplier<T> read) {
        try {
            return read.get();
        } catch (AlluviumException e) {
            unreadable = file;
            throw e;
        }
    }

    private void checkCancelled() {
        if (cancelled.getAsBoolean()) {
            throw new CancellationException("The step was cancelled.");
        }
    }
}

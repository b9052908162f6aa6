package io.alluvium.internal.jobs.replay;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.jobs.decode.Letters;
import io.alluvium.internal.jobs.decode.Recipe;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitConflictException;
import io.alluvium.internal.table.CommitOutcomeUnknownException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.deadletters.Ledger;
import io.alluvium.internal.table.deadletters.LetterIds;
import io.alluvium.internal.table.deadletters.Manifest;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** One commit's worth of a replay. */
final class ReplayRound {
    /** Bounds the manifest, which names every letter. */
    private static final int MAX_LETTERS = 250_000;

    private static final int FAULTS_TO_KEEP = 3;

    private final Replay replay;
    private final Ledger ledger;
    private final TableSnapshot main;
    private final TableSnapshot letters;
    private final Map<String, Optional<RowMaker>> makers = new HashMap<>();
    private final Set<String> replayed = new HashSet<>();
    private final List<String> faults = new ArrayList<>();
    private long rows;
    private long stillBad;

    ReplayRound(Replay replay, Ledger ledger) {
        this.replay = replay;
        this.ledger = ledger;
        main = replay.table().snapshot();
        if (!replay.dryRun()) {
            ledger.finish(main);
        }
        letters = ledger.letters().snapshot();
    }

    /** Whether it stopped short of the last letter. */
    boolean isFull() {
        return !replay.dryRun() && replayed.size() >= MAX_LETTERS;
    }

    Replay.Summary run() {
        MemoryBudget budget = new MemoryBudget(Runtime.getRuntime().maxMemory() / 4);
        try (TableWriter writer = new TableWriter(main, WriteMode.LOAD, budget)) {
            letters.files().stream().takeWhile(file -> !isFull()).forEach(file -> read(file, writer));
            if (!replay.dryRun() && !replayed.isEmpty()) {
                commit(writer.flush());
            }
        }
        return new Replay.Summary(replayed.size(), rows, stillBad, faults);
    }

    private void read(DataFile file, TableWriter writer) {
        try (TableReader reader = TableReader.open(letters, file)) {
            for (StructVector batch = reader.next(); batch != null && !isFull(); batch = reader.next()) {
                for (int row = 0; row < batch.size(); row++) {
                    // A message that was read twice, after a reset, has two letters.
                    String id = LetterIds.of(batch, row);
                    if (!replayed.contains(id) && ingest(Letters.toRecord(batch, row), writer)) {
                        replayed.add(id);
                    }
                }
            }
        }
    }

    private boolean ingest(ConsumerRecord<ByteBuffer, ByteBuffer> record, TableWriter writer) {
        RowMaker maker = makers.computeIfAbsent(record.topic(), this::makerFor).orElse(null);
        if (maker == null) {
            return false;
        }
        DecodedRows decoded = maker.make(List.of(record));
        if (!maker.rejections().isEmpty()) {
            if (stillBad++ < FAULTS_TO_KEEP) {
                faults.add(Letters.place(record) + ": " + maker.rejections().get(0));
            }
            return false;
        }
        if (!replay.dryRun()) {
            writer.write(decoded.rows());
        }
        rows += decoded.tally().rows();
        return true;
    }

    /** Empty if the topic's letters are another table's. */
    private Optional<RowMaker> makerFor(String topic) {
        return Recipe.of(letters, topic)
                .filter(recipe -> recipe.tableId().equals(main.tableId()))
                .map(recipe -> new RowMaker(replay.overrides().apply(recipe.decoding()), main));
    }

    private void commit(WrittenFiles files) {
        TableSnapshot after;
        try {
            long manifest = ledger.prepare(main, Manifest.removing(replayed));
            after = replay.table()
                    .commit(snapshot -> plan(snapshot, files, manifest))
                    .snapshot();
        } catch (CommitOutcomeUnknownException e) {
            throw e;
        } catch (RuntimeException e) {
            replay.table().discard(files.files());
            throw e;
        }
        ledger.finish(after);
    }

    private Commit plan(TableSnapshot snapshot, WrittenFiles files, long manifest) {
        if (ledger.decided(snapshot) != ledger.decided(main)) {
            throw new CommitConflictException("Another replay of "
                    + replay.table().location() + " has committed first, so this one has not. Run again for the rest.");
        }
        Commit commit = Commit.of("REPLAY")
                .add(files)
                .checkedAgainst(main.constraints())
                .metric("numReplayedLetters", replayed.size());
        ledger.decide(commit, snapshot, manifest);
        return commit;
    }
}

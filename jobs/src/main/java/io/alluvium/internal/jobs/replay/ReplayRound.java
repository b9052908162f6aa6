package io.alluvium.internal.jobs.replay;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitOutcomeUnknownException;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.Ledger;
import io.alluvium.internal.table.deadletters.Manifest;
import io.alluvium.internal.table.keyed.ChangeWriter;
import io.alluvium.internal.table.keyed.KeyedChanges;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.WriteMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** One commit of a replay. */
final class ReplayRound {
    private final Replay replay;
    private final TableSnapshot main;
    private final Ledger ledger;
    private final GoodLetters letters;
    private final Map<TopicPartition, LaterChanges> later = new HashMap<>();
    private final Map<String, LaterEdits> edits = new HashMap<>();
    private final KeyedMerger merger = new KeyedMerger();
    private KeyedChanges written = new KeyedChanges(List.of());
    private long rows;

    ReplayRound(Replay replay, TableSnapshot main, Ledger ledger, GoodLetters letters) {
        this.replay = replay;
        this.main = main;
        this.ledger = ledger;
        this.letters = letters;
        if (!main.primaryKey().isEmpty()) {
            letters.all().stream().collect(groupingBy(Letter::partition)).forEach((partition, own) -> {
                TopicReplay topic = letters.topicOf(own.get(0));
                later.put(
                        partition,
                        new LaterChanges(
                                own,
                                topic,
                                () -> replay.kafka().apply(topic.recipe().brokers()),
                                main));
            });
            letters.all().stream()
                    .collect(groupingBy(letter -> letter.record().topic()))
                    .forEach((topic, own) -> edits.put(topic, new LaterEdits(own, letters.topicOf(own.get(0)))));
        }
    }

    void run(ReplayTally tally) {
        catchUp(main);
        List<Letter> taken = letters.all().stream().filter(this::canJudge).toList();
        letters.all()
                .forEach(letter -> obstacle(letter)
                        .ifPresent(cause -> tally.keep(
                                letter,
                                Problem.of("%s, so a later change of its key cannot be ruled out.", cause)
                                        .remedy("Produce the message again if it should count."))));
        if (!taken.isEmpty()) {
            write(taken);
            if (!replay.dryRun()) {
                ledger.finish(commit(taken));
            }
            tally.add(taken, rows);
        }
    }

    private boolean canJudge(Letter letter) {
        return obstacle(letter).isEmpty();
    }

    private Optional<String> obstacle(Letter letter) {
        LaterChanges changes = later.get(letter.partition());
        if (changes != null && !changes.canJudge(letter)) {
            return Optional.of("Kafka no longer holds this message");
        }
        return Optional.ofNullable(edits.get(letter.record().topic())).flatMap(topic -> topic.obstacle(letter));
    }

    private boolean catchUp(TableSnapshot snapshot) {
        boolean changed = false;
        for (LaterChanges partition : later.values()) {
            changed |= partition.catchUp(snapshot);
        }
        for (LaterEdits topic : edits.values()) {
            changed |= topic.catchUp(snapshot);
        }
        return changed;
    }

    private void write(List<Letter> taken) {
        replay.table().discard(written.files());
        rows = 0;
        MemoryBudget budget = new MemoryBudget(Runtime.getRuntime().maxMemory() / 4);
        try (ChangeWriter writer = ChangeWriter.of(main, WriteMode.STREAMING, budget)) {
            for (Letter letter : taken) {
                DecodedRows decoded = letters.topicOf(letter)
                        .now()
                        .make(List.of(letter.record()))
                        .without(letter.overridden());
                rows += decoded.tally().rows();
                if (!replay.dryRun()) {
                    writer.write(decoded.rows(), decoded.deletes());
                }
            }
            written = writer.flush();
        }
    }

    private TableSnapshot commit(List<Letter> taken) {
        try {
            long manifest = ledger.prepare(
                    main, Manifest.removing(taken.stream().map(Letter::id).collect(toSet())));
            return replay.table()
                    .commit(snapshot -> plan(snapshot, taken, manifest))
                    .snapshot();
        } catch (CommitOutcomeUnknownException e) {
            throw e;
        } catch (RuntimeException e) {
            replay.table().discard(written.files());
            throw e;
        }
    }

    private Commit plan(TableSnapshot snapshot, List<Letter> taken, long manifest) {
        if (ledger.decided(snapshot) != ledger.decided(main)) {
            throw new CommitConflictException("Another replay of "
                    + replay.table().location() + " has committed first, so this one has not. Run again for the rest.");
        }
        if (catchUp(snapshot)) {
            write(taken);
        }
        if (!taken.stream().allMatch(this::canJudge)) {
            throw new CommitConflictException("Vacuum has deleted files of "
                    + replay.table().location() + " that this replay had yet to read. Run again.");
        }
        Commit commit =
                Commit.of("REPLAY").checkedAgainst(main.constraints()).metric("numReplayedLetters", taken.size());
        ledger.decide(commit, snapshot, manifest);
        return merger.apply(snapshot, List.of(written), commit);
    }
}

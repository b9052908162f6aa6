package io.alluvium.internal.jobs.replay;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Attempt;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.deadletters.Ledger;
import io.alluvium.internal.table.deadletters.Manifest;
import io.alluvium.internal.table.keyed.ChangeWriter;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.write.BufferPool;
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
            if (replay.dryRun()) {
                write(taken);
            } else {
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

    private NewRows write(List<Letter> taken) {
        rows = 0;
        try (BufferPool pool = new BufferPool(replay.table().memory(), null);
                ChangeWriter writer = ChangeWriter.of(main, WriteMode.STREAMING, pool)) {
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
            return NewRows.of(List.of(new CheckedRows(writer.flush(), main.constraints())));
        }
    }

    private TableSnapshot commit(List<Letter> taken) {
        try (KeyedMerger merger = new KeyedMerger()) {
            CommitResult result;
            do {
                result = write(taken).into(main, merger).commit(replay.table(), attempt -> decide(attempt, taken));
            } while (!result.committed());
            return result.snapshot();
        }
    }

    /** Withdraws rows that a change has overridden since they were written. */
    private Notes decide(Attempt attempt, List<Letter> taken) {
        TableLocation table = replay.table().location();
        if (ledger.decided(attempt.snapshot()) != ledger.decided(main)) {
            throw new CommitConflictException(
                    Problem.of("Another replay of %s has committed first, so this one has not.", table)
                            .remedy("Run again for the rest."));
        }
        if (catchUp(attempt.snapshot())) {
            return attempt.withdraw();
        }
        if (!taken.stream().allMatch(this::canJudge)) {
            throw new CommitConflictException(
                    Problem.of("Vacuum has deleted files of %s that this replay had yet to read.", table)
                            .remedy("Run again."));
        }
        Manifest removal = Manifest.removing(taken.stream().map(Letter::id).collect(toSet()));
        return Notes.of("REPLAY").metric("numReplayedLetters", taken.size()).and(ledger.decide(attempt, removal));
    }
}

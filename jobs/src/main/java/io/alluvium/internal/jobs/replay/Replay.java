package io.alluvium.internal.jobs.replay;

import io.alluvium.internal.jobs.decode.Decoding;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.deadletters.Ledger;
import io.alluvium.internal.table.progress.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Turns dead letters into rows. The commit that adds the rows also decides their letters' removal, so each is ingested
 * at most once, whatever crashes and whoever else replays. Letters that are still bad stay as they are.
 *
 * @param overrides changes how ingest was decoding
 */
public record Replay(Table table, UnaryOperator<Decoding> overrides, boolean dryRun) {
    /** @param faults why the first few letters are still bad */
    public record Summary(long replayed, long rows, long stillBad, List<String> faults) {}

    public Summary run() {
        TableSnapshot snapshot = table.snapshot();
        snapshot.checkWritable();
        if (!dryRun) {
            for (String pipeline : Progress.pipelines(snapshot)) {
                Ledger.ofPipeline(new Progress(snapshot, pipeline)).finish(snapshot);
            }
        }
        long replayed = 0;
        long rows = 0;
        long stillBad = 0;
        List<String> faults = new ArrayList<>();
        for (Table letters : DeadLetters.of(snapshot)) {
            Ledger ledger = Ledger.ofReplay(snapshot, letters);
            ReplayRound round;
            do {
                round = new ReplayRound(this, ledger);
                Summary summary = round.run();
                replayed += summary.replayed();
                rows += summary.rows();
                if (!round.isFull()) {
                    stillBad += summary.stillBad();
                    faults.addAll(summary.faults());
                }
            } while (round.isFull());
        }
        return new Summary(replayed, rows, stillBad, faults);
    }
}

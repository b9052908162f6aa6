package io.alluvium.internal.bench.keys;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The same commits into a table and into one with ten times the keys. */
public final class KeysCase implements Case {
    private static final String HEAP = "1g";

    @Override
    public String name() {
        return "keys";
    }

    @Override
    public String description() {
        return "The cost of an upsert commit as the keys grow tenfold";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int changes = bench.scaled(100_000);
        Comparison comparison =
                new Comparison("key", "rows", "load CPU s", "CPU s per commit", "to a tenth of the rows", "index MB");
        for (KeyedCommits.Key key : KeyedCommits.Key.values()) {
            int fewest = bench.scaled(key == KeyedCommits.Key.SERIAL ? 10_000_000 : 1_000_000);
            KeyedCommits.Result small = measure(bench, key, fewest, changes);
            KeyedCommits.Result large = measure(bench, key, fewest * 10, changes);
            for (KeyedCommits.Result result : List.of(small, large)) {
                comparison.add(
                        key.name().toLowerCase(Locale.ROOT),
                        result.rows(),
                        result.loadSeconds(),
                        result.commitSeconds(),
                        result.commitSeconds() / small.commitSeconds(),
                        result.indexBytes() >> 20);
            }
        }
        System.out.printf("Commits of %,d skewed updates, with -Xmx%s and no compaction.%n%n", changes, HEAP);
        comparison.print();
    }

    private static KeyedCommits.Result measure(Bench bench, KeyedCommits.Key key, int rows, int changes)
            throws Exception {
        Path folder = bench.emptyFolder("keys-" + key + "-" + rows);
        bench.launcher(folder).withHeap(HEAP).peer("", KeyedCommits.class.getName(), folder, key, rows, changes);
        return new ObjectMapper().readValue(folder.resolve(KeyedCommits.RESULT).toFile(), KeyedCommits.Result.class);
    }
}

package io.alluvium.internal.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.deltalog.MappingMode;
import io.alluvium.internal.it.differential.Awkward.Where;
import io.alluvium.internal.it.harness.Scans;
import io.alluvium.internal.it.harness.Spark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark and Alluvium take turns on one table. A round has each of their operations, in an order that the seed picks. */
class DifferentialIT {
    private static final long SEED = Long.getLong("differential.seed", 1);
    private static final int ROUNDS = Integer.getInteger("differential.rounds", 1);

    @ParameterizedTest(name = "keyed: {0}, mapping: {1}")
    @CsvSource({"true,NONE", "false,NONE", "true,ID"})
    @Timeout(value = 6, unit = TimeUnit.HOURS)
    void afterEveryStepBothEnginesReadWhatTheModelSays(
            boolean keyed, MappingMode mapping, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws IOException {
        Random random = new Random(SEED * 2 + (keyed ? 1 : 0));
        Match match = new Match(folder, random, keyed, mapping);
        try {
            for (int round = 0; round < ROUNDS; round++) {
                List<Runnable> operations = new ArrayList<>(match.operations());
                Collections.shuffle(operations, random);
                for (Runnable operation : operations) {
                    operation.run();
                    match.remember();
                    compare(match);
                }
            }
            Cli.run("verify", match.table, "--deep").succeeded();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(
                    "Seed " + SEED + ", in " + match.table + ", after:\n" + String.join("\n", match.steps), e);
        }
    }

    private static void compare(Match match) throws IOException {
        List<List<Object>> rows = match.model.rows();
        assertSame("Spark", Spark.sql("SELECT * FROM " + Spark.table(match.table)), rows);
        assertSame("Alluvium", Scans.ourRows(match.table), rows);
        for (int probe = 0; probe < 10; probe++) {
            Where where = match.awkward.where(match.model.schema());
            assertThat(Scans.ours(match.table, where.sql(), true))
                    .as("our ids where %s", where.sql())
                    .containsExactlyInAnyOrderElementsOf(rows.stream()
                            .filter(where.test())
                            .map(row -> row.get(0))
                            .toList());
        }
    }

    private static void assertSame(String reader, List<List<Object>> read, List<List<Object>> expected) {
        Multiset<List<Object>> found = HashMultiset.create(read);
        Multiset<List<Object>> wanted = HashMultiset.create(expected);
        assertThat("lacks " + Multisets.difference(wanted, found) + ", adds " + Multisets.difference(found, wanted))
                .as(reader)
                .isEqualTo("lacks [], adds []");
    }
}

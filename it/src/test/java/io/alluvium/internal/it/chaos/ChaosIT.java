package io.alluvium.internal.it.chaos;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.S3;
import io.alluvium.internal.table.storage.TableLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Ingest with dead letters and inline compaction, while storage fails at every kind of call, jobs are killed, rivals
 * start and the broker restarts. {@code -Dchaos.faults=1000} makes it long, and {@code -Dchaos.seed} makes it different.
 * A seed fixes the messages and the dice, but not the order in which threads throw them.
 */
class ChaosIT {
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int FAULTS_PER_LONG_ROUND = 170;
    private static final Multiset<String> FAULTS = TreeMultiset.create();

    private static Broker broker;
    private static int versions;

    record Round(long seed, boolean onS3, boolean keyed, int faults, int upsets) {}

    @BeforeAll
    static void startBroker(@TempDir Path folder) throws IOException {
        broker = new Broker(folder);
    }

    @AfterAll
    static void report() {
        broker.close();
        FAULTS.forEachEntry((fault, count) -> System.out.printf("%5d %s%n", count, fault));
        System.out.printf("%5d faults in all, and %d versions read%n", FAULTS.size(), versions);
    }

    static List<Round> rounds() {
        Integer faults = Integer.getInteger("chaos.faults");
        if (faults == null) {
            return List.of(
                    new Round(SEED, false, false, 50, 4),
                    new Round(SEED + 1, false, true, 40, 3),
                    new Round(SEED + 2, true, true, 40, 1));
        }
        List<Round> rounds = new ArrayList<>();
        for (int round = 0; round * FAULTS_PER_LONG_ROUND < faults; round++) {
            rounds.add(new Round(SEED + round, round % 3 == 2, round % 2 == 1, FAULTS_PER_LONG_ROUND, 4));
        }
        return rounds;
    }

    @ParameterizedTest
    @MethodSource("rounds")
    @Timeout(value = 30, unit = MINUTES)
    void noRowIsLostOrDoubledInAnyVersion(Round round, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws IOException {
        String topic = "chaos-" + round.seed();
        List<Object> options = options(round, topic, Files.writeString(folder.resolve("event.avsc"), Feed.SCHEMA));
        Weather weather = new Weather(round.seed());
        try (Stage stage = round.onS3()
                        ? new S3Stage(weather, round.seed())
                        : new DiskStage(folder.resolve("events"), weather);
                Feed feed = new Feed(broker.address(), topic, round.seed())) {
            new Storm(stage, weather, broker, options, round.seed()).rage(round.faults(), round.upsets());
            weather.clear();
            Audit audit = new Audit(feed.finish(), round.keyed());
            TableLocation table = stage.sheltered();
            Cli.run("ingest", "--table", table, S3.flags(table.options()), options, "--until-latest")
                    .succeeded();

            audit.checkTable(stage.folder(""));
            audit.checkDeadLetters(stage.folder("_dead_letters"));
            assertThat(audit.compactions()).isPositive();
            Cli.run("verify", table, "--deep", S3.flags(table.options())).succeeded();
            FAULTS.addAll(weather.faults());
            versions += audit.versions();
            System.out.println("Passed " + round);
        }
    }

    /** Rowgroups are tiny, so that every step of compaction is due within seconds. */
    private static List<Object> options(Round round, String topic, Path schema) {
        return List.of(
                List.of("--brokers", broker.address(), "--topic", topic, "--format=json", "--schema", schema),
                List.of("--partition-by=shard", "--on-bad-record=dead-letter"),
                round.keyed() ? List.of("--primary-key=account") : List.of(),
                List.of("--set=rowgroup.max-rows=200", "--set=rowgroup.bulk-min-rows=60"),
                List.of("--set=deltastore.max-files=4", "--set=compaction.interval=1s"));
    }
}

package io.alluvium.internal.sink.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.Wording;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The inline operators on real Flink, behind an operator that stands in for a committer. */
class CompactionTopologyIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final AtomicBoolean LAGGING = new AtomicBoolean();
    private static final AtomicLong NOTICES = new AtomicLong();

    @TempDir
    Path folder;

    private FaultyStorage storage;
    private Table table;

    @BeforeEach
    void createTable() {
        storage = FaultyStorage.at(folder.resolve("table"));
        table = Tables.create(
                storage.location(),
                TableDefinition.of(Tables.IDS)
                        .withSettings(Tables.settings("deltastore.max-files=2", "rowgroup.bulk-min-rows=10")));
        LongStream.range(0, 3).forEach(id -> Tables.append(table, Tables.ids(id, id + 1)));
        Tables.append(table, Tables.ids(3, 20));
        Tables.append(table, Tables.ids(20, 40));
    }

    @Test
    void whenItsInputEndsItTidiesTheDeltastoreAndNoMore() throws Exception {
        start(1).getJobExecutionResult().get();
        assertThat(table.snapshot().files()).extracting(DataFile::rows).containsExactlyInAnyOrder(3L, 17L, 20L);
    }

    @Test
    void itYieldsToLagRetriesFailuresAndNeverHoldsUpACheckpoint() throws Exception {
        Tables.set(table, "compaction.interval=10ms");
        CountDownLatch stuck = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        storage.fail(Call.CREATE, "delta-", 1);
        storage.before(Call.CREATE, "rowgroups-", 1, () -> {
            stuck.countDown();
            Uninterruptibles.awaitUninterruptibly(release);
        });
        LAGGING.set(true);
        NOTICES.set(0);
        JobClient job = start(Long.MAX_VALUE);
        try {
            await().atMost(PATIENCE).until(() -> NOTICES.get() > 20);
            assertThat(stuck.getCount()).isOne();
            LAGGING.set(false);
            assertThat(stuck.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
            job.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get(1, TimeUnit.MINUTES);
            release.countDown();
            await().atMost(PATIENCE).until(() -> table.snapshot().files().size() == 2);
            assertThat(job.getJobExecutionResult()).isNotDone();
            assertThat(Tables.readIds(table)).hasSize(40).doesNotHaveDuplicates();
        } finally {
            release.countDown();
            job.cancel().get();
        }
    }

    private JobClient start(long notices) throws Exception {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(
                1,
                Configuration.fromMap(Map.of(
                        "restart-strategy.type", "none",
                        "rest.address", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1",
                        "rest.bind-port", "0")));
        DataGeneratorSource<Boolean> source = new DataGeneratorSource<>(
                index -> {
                    NOTICES.incrementAndGet();
                    return LAGGING.get();
                },
                notices,
                RateLimiterStrategy.perSecond(20),
                Types.BOOLEAN);
        CompactionTopology.attach(
                flink.fromSource(source, WatermarkStrategy.noWatermarks(), "lag"),
                "commit",
                "commit",
                new Committer(table.location()));
        return flink.executeAsync();
    }

    private static final class Committer extends PlanOperator<Boolean> {
        private static final long serialVersionUID = 1;

        private final TableLocation table;

        Committer(TableLocation table) {
            super(Assignment.inline("", 2), Wording.COMMAND_LINE);
            this.table = table;
        }

        @Override
        public void processElement(StreamRecord<Boolean> lagging) {
            watch(table, lagging.getValue());
        }

        @Override
        public void endInput() throws InterruptedException {
            makeLastPasses();
        }
    }
}

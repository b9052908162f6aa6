package io.alluvium.internal.sink.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Wording;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PassesTest {
    @ParameterizedTest
    @CsvSource({"CREATE, delta-", "CREATE_IF_ABSENT, .json"})
    void anErrorIsReportedAndALaterPassDoesTheWork(Call call, String path, @TempDir Path folder) throws Exception {
        FaultyStorage storage = FaultyStorage.at(folder);
        Table table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(Tables.IDS)
                        .withSettings(Tables.settings("deltastore.max-files=2", "compaction.interval=10ms")));
        for (int id = 0; id < 3; id++) {
            Tables.append(table, Tables.ids(id, id + 1));
        }
        List<String> failures = new CopyOnWriteArrayList<>();
        Listener listener = new Listener() {
            @Override
            public void failed(TableLocation location, Problem problem) {
                failures.add(problem.toString());
            }
        };
        Passes passes = new Passes(
                Assignment.inline("", 0),
                new RewriterPool(MemoryBudget.PROCESS),
                new JobListener(listener, Wording.COMMAND_LINE, new UnregisteredMetricsGroup()),
                new UnregisteredMetricsGroup(),
                MemoryBudget.PROCESS);
        storage.before(Call.LIST, "", 1, () -> {
            throw new StackOverflowError("while the interval is read");
        });
        storage.intercept((made, location, name, real) -> {
            if (made == call && name.contains(path) && failures.isEmpty()) {
                throw new NoClassDefFoundError("injected");
            }
            real.run();
        });
        try {
            passes.watch(storage.location(), false);

            await().atMost(Duration.ofMinutes(2))
                    .until(() -> table.snapshot().files().size() == 1);
        } finally {
            passes.close(() -> {});
        }

        assertThat(failures).singleElement().asString().contains("NoClassDefFoundError: injected");
    }
}

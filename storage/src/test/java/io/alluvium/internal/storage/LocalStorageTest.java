package io.alluvium.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStorageTest {
    @TempDir
    Path folder;

    @Test
    void ofTwoRacingWritersExactlyOneGetsTheName() throws Exception {
        Storage storage = Storage.of(TableLocation.of(folder));
        ExecutorService threads = Executors.newFixedThreadPool(2);
        CyclicBarrier start = new CyclicBarrier(2);
        for (int round = 0; round < 200; round++) {
            String name = "log/" + round;
            List<Future<Boolean>> won = threads.invokeAll(Stream.of(new byte[] {0}, new byte[] {1})
                    .<Callable<Boolean>>map(content -> () -> {
                        start.await();
                        return storage.createIfAbsent(name, content);
                    })
                    .toList());

            assertThat(won.get(0).get()).isNotEqualTo(won.get(1).get());
            assertThat(won.get(storage.read(name)[0]).get()).isTrue();
        }
        threads.shutdown();
        assertThat(storage.list("log")).hasSize(200);
    }

    @Test
    void noPathLeadsOutOfTheTable() throws IOException {
        Storage storage = Storage.of(TableLocation.of(folder.resolve("t")));
        Files.createSymbolicLink(Files.createDirectory(folder.resolve("t")).resolve("link"), folder);

        assertThatThrownBy(() -> storage.delete("../t2/file")).hasMessageContaining("leads out of the table");
        assertThat(storage.list(""))
                .extracting(StoredFile::path, StoredFile::folder)
                .containsExactly(tuple("link", false));
    }

    @Test
    void aLocationIsAPathOrAUriAndPrintsNoSecret() {
        TableLocation table = TableLocation.parse(folder + "/my t#1/", Map.of("secret-key", "hunter2"));

        assertThat(table).hasToString(folder + "/my t#1");
        assertThat(table.withSuffix("_dead_letters")).hasToString(folder + "/my t#1_dead_letters");
        assertThat(TableLocation.parse("file://" + folder + "/", Map.of())).isEqualTo(TableLocation.of(folder));
        assertThatThrownBy(() -> TableLocation.parse("other://user:hunter2@bucket/t", Map.of()))
                .hasMessageContaining("cannot hold credentials")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> Storage.of(TableLocation.parse("other://bucket/t", Map.of())))
                .hasMessageContaining("other:// storage is not supported");
    }
}

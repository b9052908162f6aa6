package io.alluvium.internal.table.keyindex;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoredRunTest {
    private static final String PATH = "run.bin";

    /** What a run should say of a key. */
    private record Said(int key, long tag, String value) {}

    @Property(seed = "3", tries = 8)
    void aRunFindsEveryEntryOfTheSoughtKeysAndNoOther(
            @ForAll long seed, @ForAll @IntRange(max = 20_000) int count, @ForAll boolean roomy) throws IOException {
        Random random = new Random(seed);
        Path folder = Files.createTempDirectory("run");
        // Half of the keys come often enough to fill several blocks, and some values have a long length.
        List<Said> entries = IntStream.range(0, count)
                .mapToObj(tag -> new Said(
                        random.nextInt(random.nextBoolean() ? 50 : count),
                        tag,
                        "v".repeat(tag % 97 == 0 ? 250 + tag % 9 : tag % 3)))
                .toList();
        Table table = Table.open(TableLocation.of(folder), new MemoryBudget(roomy ? 1 << 30 : 0));
        try (StoredRun run = write(table, entries)) {
            for (int sought : List.of(3, count + 100, count / 2, 3)) {
                assertThat(find(run, sought))
                        .isEqualTo(entries.stream()
                                .filter(said -> said.key < sought)
                                .collect(toSet()));
            }
            assertThat(run.entries()).isEqualTo(count);
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        assertThat(table.memory().held()).isZero();
    }

    @Test
    void blocksAreKeptOnlyOnceMostOfThemAreSoughtAndOnlyWithRoomToSpare(@TempDir Path folder) throws IOException {
        List<Said> entries = IntStream.range(0, 50_000)
                .mapToObj(key -> new Said(key, key, ""))
                .toList();
        write(Table.open(TableLocation.of(folder)), entries).close();
        long bytes = Files.size(folder.resolve(PATH));

        for (long heap : List.of(1L << 30, 12 * bytes)) {
            Table table = Table.open(TableLocation.of(folder), new MemoryBudget(heap));
            try (StoredRun run = StoredRun.open(table, PATH)) {
                find(run, 3);
                assertThat(table.memory().held()).isLessThan(bytes / 10);
                assertThat(find(run, entries.size())).hasSameSizeAs(entries);
                assertThat(table.memory().held() > bytes / 2).isEqualTo(heap == 1L << 30);
            }
        }
    }

    @Test
    void runsWhoseFiltersAreTooLargeToKeepDoNotWaitForAFullTier() {
        long large = Tiers.LARGE;
        Function<List<Long>, List<Long>> due = sizes -> Tiers.COMPACTION.due(sizes, size -> size, size -> size);

        assertThat(due.apply(List.of(4 * large, large, large - 1))).containsExactly(large, 4 * large);
        assertThat(due.apply(List.of(5 * large, large, large - 1))).isEmpty();
        assertThat(due.apply(List.of(9 * large, large, large))).containsExactly(large, large);
        assertThat(Tiers.COMMIT.due(List.of(large, large), size -> size, size -> size))
                .isEmpty();
    }

    @Test
    void aChangedByteOrACutIsNoticedInEveryPartOfARun(@TempDir Path folder) throws IOException {
        Table table = Table.open(TableLocation.of(folder));
        write(
                        table,
                        IntStream.range(0, 35)
                                .mapToObj(key -> new Said(key, key, ""))
                                .toList())
                .close();
        byte[] whole = Files.readAllBytes(folder.resolve(PATH));

        for (int position = 0; position < whole.length; position += 3) {
            byte[] changed = whole.clone();
            changed[position] ^= (byte) (1 << position % 8);
            for (byte[] damaged : List.of(changed, Arrays.copyOf(whole, position))) {
                Files.write(folder.resolve(PATH), damaged);
                assertThatThrownBy(() -> {
                            try (StoredRun run = StoredRun.open(table, PATH)) {
                                find(run, 35);
                            }
                        })
                        .isInstanceOf(DamagedRunException.class);
            }
        }
    }

    @Test
    void aRemoteFileIsFetchedOnceInFewRequestsAndOnlyWhereItIsRead() throws IOException {
        byte[] remote = new byte[40 * LocalCopy.CHUNK_BYTES + 17];
        for (int position = 0; position < remote.length; position += 61) {
            remote[position] = (byte) position;
        }
        List<Integer> requests = new ArrayList<>();
        byte[] read = new byte[1000];
        try (LocalCopy copy = new LocalCopy(remote.length, (position, target, length) -> {
            requests.add(length);
            System.arraycopy(remote, (int) position, target, 0, length);
        })) {
            copy.read(7L * LocalCopy.CHUNK_BYTES, read, read.length);
            assertThat(requests).containsExactly(LocalCopy.CHUNK_BYTES);

            for (int position = remote.length % 52_400 - read.length; position < remote.length; position += 52_400) {
                copy.read(position, read, read.length);
                assertThat(read).isEqualTo(Arrays.copyOfRange(remote, position, position + read.length));
            }
        }
        assertThat(requests).hasSizeLessThan(14);
        assertThat(requests.stream().mapToInt(length -> length).sum()).isEqualTo(remote.length);
    }

    @ParameterizedTest
    @EnumSource
    void runsStayFewAndAnEntryIsWrittenFewTimes(Tiers tiers) {
        List<Long> runs = new ArrayList<>();
        long written = 0;
        for (int commit = 0; commit < 10_000; commit++) {
            runs.add(10_000L);
            for (List<Long> due = tiers.due(runs, size -> size, size -> size);
                    !due.isEmpty();
                    due = tiers.due(runs, size -> size, size -> size)) {
                due.forEach(runs::remove);
                runs.add(due.stream().mapToLong(size -> size).sum());
                written += runs.get(runs.size() - 1);
            }
            assertThat(runs.size()).isLessThan(28);
        }
        assertThat(written).isLessThan(9 * 10_000L * 10_000);
    }

    private static StoredRun write(Table table, List<Said> entries) throws IOException {
        BytesVector keys = keys(entries.stream().mapToInt(Said::key));
        EntryBuffer buffer = new EntryBuffer(0);
        KeyHasher hasher = new KeyHasher();
        Entry entry = new Entry();
        for (int row = 0; row < entries.size(); row++) {
            hasher.hash(keys, row, entry);
            entry.tag = entries.get(row).tag;
            entry.bytes = entries.get(row).value.getBytes(UTF_8);
            entry.length = entry.bytes.length;
            buffer.add(entry);
        }
        RunWriter.write(table, PATH, writer -> {
            Run.merge(List.of(buffer.sort()), (run, sorted) -> writer.add(sorted));
            return Json.object();
        });
        return StoredRun.open(table, PATH);
    }

    /** Of the keys below a number. */
    private static Set<Said> find(Run run, int count) throws IOException {
        Set<Said> found = new HashSet<>();
        run.find(
                new KeyHashes(keys(IntStream.range(0, count))),
                (key, entry) -> checkState(
                        found.add(new Said(key, entry.tag, new String(entry.bytes, entry.from, entry.length, UTF_8)))));
        return found;
    }

    private static BytesVector keys(IntStream numbers) {
        BytesVector keys = (BytesVector) Vector.of(BINARY);
        numbers.forEach(number -> keys.append(Integer.toString(number).getBytes(UTF_8)));
        return keys;
    }
}

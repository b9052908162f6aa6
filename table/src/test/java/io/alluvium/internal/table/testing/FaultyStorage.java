package io.alluvium.internal.table.testing;

import io.alluvium.internal.table.storage.Storage;
import io.alluvium.internal.table.storage.StorageProvider;
import io.alluvium.internal.table.storage.StoredFile;
import io.alluvium.internal.table.storage.TableLocation;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.parquet.io.InputFile;

/**
 * A real local folder whose storage calls a test can watch, fail, or interleave with other work. Whatever in this JVM
 * opens {@link #location}, an embedded job too, goes through it, and so do tables beside it with a longer name.
 */
public final class FaultyStorage {
    private static final Map<String, FaultyStorage> FOLDERS = new ConcurrentHashMap<>();

    private final TableLocation location;
    private final List<Hook> before = new CopyOnWriteArrayList<>();
    private final List<Hook> after = new CopyOnWriteArrayList<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private volatile boolean recording;

    public enum Call {
        STAT,
        LIST,
        READ,
        OPEN,
        CREATE,
        CREATE_IF_ABSENT,
        REPLACE,
        DELETE
    }

    public interface Action {
        void run() throws IOException;
    }

    private record Hook(Call call, String pathPart, AtomicInteger times, Action action) {}

    private FaultyStorage(Path folder) {
        location = new TableLocation(
                URI.create("faulty://" + TableLocation.of(folder).uri().getRawPath()), Map.of());
    }

    public static FaultyStorage at(Path folder) {
        FaultyStorage storage = new FaultyStorage(folder);
        FOLDERS.put(storage.location.uri().getPath(), storage);
        return storage;
    }

    public TableLocation location() {
        return location;
    }

    /** Runs an action before the next {@code times} such calls whose absolute path contains {@code pathPart}. */
    public void before(Call call, String pathPart, int times, Action action) {
        before.add(new Hook(call, pathPart, new AtomicInteger(times), action));
    }

    public void after(Call call, String pathPart, int times, Action action) {
        after.add(new Hook(call, pathPart, new AtomicInteger(times), action));
    }

    /** Makes such calls fail with no effect. */
    public void fail(Call call, String pathPart, int times) {
        before(call, pathPart, times, FaultyStorage::fault);
    }

    /** Makes such calls take effect, and then report an error. */
    public void failAfter(Call call, String pathPart, int times) {
        after(call, pathPart, times, FaultyStorage::fault);
    }

    public void heal() {
        before.clear();
        after.clear();
    }

    /** The calls that the work makes, such as "STAT _delta_log/00000000000000000001.json". */
    public List<String> callsDuring(Runnable work) {
        calls.clear();
        recording = true;
        work.run();
        recording = false;
        return List.copyOf(calls);
    }

    private static void fault() throws IOException {
        throw new IOException("injected storage fault");
    }

    private static void fire(List<Hook> hooks, Call call, String path) throws IOException {
        for (Hook hook : hooks) {
            if (hook.call == call && path.contains(hook.pathPart) && hook.times.getAndDecrement() > 0) {
                hook.action.run();
            }
        }
    }

    /** Found by the service loader. */
    public static final class Provider implements StorageProvider {
        @Override
        public Set<String> schemes() {
            return Set.of("faulty");
        }

        @Override
        public Storage open(TableLocation location) {
            String folder = location.uri().getPath();
            FaultyStorage faults = FOLDERS.getOrDefault(
                    folder,
                    FOLDERS.entrySet().stream()
                            .filter(entry -> folder.startsWith(entry.getKey()))
                            .map(Map.Entry::getValue)
                            .findAny()
                            .orElseThrow());
            return new Intercepted(faults, folder, Storage.of(TableLocation.of(Path.of(folder))));
        }
    }

    private interface Request<T> {
        T run() throws IOException;
    }

    private record Intercepted(FaultyStorage faults, String folder, Storage real) implements Storage {
        @Override
        public Optional<StoredFile> stat(String path) throws IOException {
            return call(Call.STAT, path, () -> real.stat(path));
        }

        @Override
        public List<StoredFile> list(String path) throws IOException {
            return call(Call.LIST, path, () -> real.list(path));
        }

        @Override
        public byte[] read(String path) throws IOException {
            return call(Call.READ, path, () -> real.read(path));
        }

        @Override
        public InputFile open(String path) throws IOException {
            return call(Call.OPEN, path, () -> real.open(path));
        }

        @Override
        public OutputStream create(String path) throws IOException {
            return call(Call.CREATE, path, () -> real.create(path));
        }

        @Override
        public boolean createIfAbsent(String path, byte[] content) throws IOException {
            return call(Call.CREATE_IF_ABSENT, path, () -> real.createIfAbsent(path, content));
        }

        @Override
        public void replace(String path, byte[] content) throws IOException {
            call(Call.REPLACE, path, () -> {
                real.replace(path, content);
                return path;
            });
        }

        @Override
        public void delete(String path) throws IOException {
            call(Call.DELETE, path, () -> {
                real.delete(path);
                return path;
            });
        }

        private <T> T call(Call call, String path, Request<T> request) throws IOException {
            if (faults.recording) {
                faults.calls.add(call + " " + path);
            }
            fire(faults.before, call, folder + "/" + path);
            T result = request.run();
            fire(faults.after, call, folder + "/" + path);
            return result;
        }
    }
}

package io.alluvium.internal.storage.testing;

import io.alluvium.internal.storage.Schemes;
import io.alluvium.internal.storage.Storage;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.storage.TableLocation;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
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
    private volatile Interceptor interceptor = (call, table, path, real) -> real.run();

    public enum Call {
        STAT,
        LIST,
        READ,
        OPEN,
        CREATE,
        CREATE_IF_ABSENT,
        REPLACE,
        DELETE,
        /** These three are made on an open file, and are not recorded. */
        READ_RANGE,
        WRITE,
        CLOSE
    }

    /** Stands around every call, and decides whether and when it is made. */
    public interface Interceptor {
        void around(Call call, TableLocation table, String path, Action real) throws IOException;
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

    public void intercept(Interceptor interceptor) {
        this.interceptor = interceptor;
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

    private static FaultyStorage covering(String folder) {
        return FOLDERS.getOrDefault(
                folder,
                FOLDERS.entrySet().stream()
                        .filter(entry -> folder.startsWith(entry.getKey()))
                        .map(Map.Entry::getValue)
                        .findAny()
                        .orElseThrow());
    }

    /** The way through the hooks, for the calls on one open file. */
    interface Gate {
        void pass(Call call, Action work) throws IOException;
    }

    private interface Request<T> {
        T run() throws IOException;
    }

    @Schemes(value = "faulty", pattern = "faulty:///FOLDER")
    public record Intercepted(FaultyStorage faults, TableLocation table, Storage real) implements Storage {
        public Intercepted(TableLocation table) {
            this(
                    covering(table.uri().getPath()),
                    table,
                    Storage.of(TableLocation.of(Path.of(table.uri().getPath()))));
        }

        @Override
        public Optional<StoredFile> stat(String path) throws IOException {
            return call(Call.STAT, path, () -> real.stat(path));
        }

        @Override
        public List<StoredFile> listAfter(String path, String name) throws IOException {
            return call(Call.LIST, path, () -> real.listAfter(path, name));
        }

        @Override
        public byte[] read(String path) throws IOException {
            return call(Call.READ, path, () -> real.read(path));
        }

        @Override
        public InputFile open(String path) throws IOException {
            return new InterceptedFile(
                    call(Call.OPEN, path, () -> real.open(path)), (call, work) -> pass(call, path, work));
        }

        @Override
        public OutputStream create(String path) throws IOException {
            return new InterceptedOutput(
                    call(Call.CREATE, path, () -> real.create(path)), (call, work) -> pass(call, path, work));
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
            AtomicReference<T> result = new AtomicReference<>();
            pass(call, path, () -> result.set(request.run()));
            return result.get();
        }

        private void pass(Call call, String path, Action work) throws IOException {
            String absolute = table.uri().getPath() + "/" + path;
            fire(faults.before, call, absolute);
            faults.interceptor.around(call, table, absolute, work);
            fire(faults.after, call, absolute);
        }
    }
}

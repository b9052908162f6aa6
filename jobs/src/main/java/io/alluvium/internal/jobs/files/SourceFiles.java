package io.alluvium.internal.jobs.files;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.StorageOptions;
import io.alluvium.internal.table.log.DeltaLog;
import io.alluvium.internal.table.storage.Storage;
import io.alluvium.internal.table.storage.StoredFile;
import io.alluvium.internal.table.storage.TableLocation;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files that a command's arguments stand for. */
public final class SourceFiles {
    private static final Pattern JSON_NAME =
            Pattern.compile("([^.]*|.*\\.(json|jsonl|ndjson|avro|parquet))(\\.gz)?", Pattern.CASE_INSENSITIVE);

    private static final Pattern STORED = Pattern.compile("(?i)s3a?://");

    private final Consumer<String> warnings;
    private final List<SourceFile> files = new ArrayList<>();
    private final Set<Path> enclosingFolders = new HashSet<>();

    private SourceFiles(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /** Files in the order given, and those of a folder and its subfolders by name. A dash is standard input. */
    public static List<SourceFile> find(List<Path> arguments, Consumer<String> warnings) {
        SourceFiles search = new SourceFiles(warnings);
        for (Path argument : arguments) {
            try {
                search.add(argument);
            } catch (IOException e) {
                throw SourceFile.unreadable(argument.toString(), e);
            }
        }
        return List.copyOf(search.files);
    }

    /** As {@link #find(List, Consumer)}, where an argument may also be the URI of a file or folder on a store. */
    public static List<SourceFile> find(List<String> arguments, StorageOptions storage, Consumer<String> warnings) {
        List<SourceFile> files = new ArrayList<>();
        for (String argument : arguments) {
            files.addAll(
                    STORED.matcher(argument).lookingAt()
                            ? new SourceFiles(warnings).findStored(storage.locate(argument))
                            : find(List.of(Path.of(argument)), warnings));
        }
        return List.copyOf(files);
    }

    private List<SourceFile> findStored(TableLocation location) {
        try {
            String name = location.uri().getPath().replaceFirst(".*/", "");
            Storage parent = Storage.of(
                    new TableLocation(location.uri().resolve(name.isEmpty() ? "" : "."), location.options()));
            if (!name.isEmpty() && parent.stat(name).isPresent()) {
                return List.of(SourceFile.of(() -> parent.open(name), location.toString(), Map.of()));
            }
            addStoredFolder(location, Storage.of(location), "", Map.of());
        } catch (IOException e) {
            throw SourceFile.unreadable(location.toString(), e);
        }
        if (files.isEmpty()) {
            throw new UsageException(location + " does not exist, or holds no Avro, Parquet or JSON file.");
        }
        return files;
    }

    private void addStoredFolder(TableLocation root, Storage storage, String folder, Map<String, String> values)
            throws IOException {
        List<StoredFile> entries = storage.list(folder);
        if (entries.stream().anyMatch(entry -> entry.name().equals(DeltaLog.FOLDER))) {
            throw isTable(folder.isEmpty() ? root.toString() : root + "/" + folder);
        }
        for (StoredFile entry : entries) {
            if (isHidden(entry.name())) {
                continue;
            }
            if (entry.folder()) {
                addStoredFolder(root, storage, entry.path(), withValueOf(entry.name(), values));
            } else {
                addIfData(
                        SourceFile.of(() -> storage.open(entry.path()), root + "/" + entry.path(), values),
                        entry.name());
            }
        }
    }

    private void add(Path argument) throws IOException {
        if (argument.toString().equals("-")) {
            addCopy(System.in, "standard input");
        } else if (Files.isDirectory(argument)) {
            int before = files.size();
            addFolder(argument, Map.of());
            if (files.size() == before) {
                throw new AlluviumException("The folder " + argument + " holds no Avro, Parquet or JSON file.");
            }
        } else if (Files.isRegularFile(argument)) {
            files.add(SourceFile.of(argument, argument.toString(), Map.of()));
        } else if (Files.exists(argument)) {
            try (InputStream pipe = Files.newInputStream(argument)) {
                addCopy(pipe, argument.toString());
            }
        } else {
            throw new UsageException(argument + " does not exist.");
        }
    }

    /** A file is read more than once, which a pipe cannot be. */
    private void addCopy(InputStream pipe, String name) throws IOException {
        Path copy = Files.createTempDirectory("alluvium-").resolve("input");
        copy.toFile().getParentFile().deleteOnExit();
        copy.toFile().deleteOnExit();
        Files.copy(pipe, copy);
        files.add(SourceFile.of(copy, name, Map.of()));
    }

    private void addFolder(Path folder, Map<String, String> values) throws IOException {
        if (Files.isDirectory(folder.resolve("_delta_log"))) {
            throw isTable(folder.toString());
        }
        Path real = folder.toRealPath();
        if (!enclosingFolders.add(real)) {
            throw new AlluviumException(folder + " is a link to a folder that holds it.");
        }
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.sorted().toList()) {
                addEntry(entry, values);
            }
        }
        enclosingFolders.remove(real);
    }

    private void addEntry(Path entry, Map<String, String> values) throws IOException {
        String name = String.valueOf(entry.getFileName());
        if (isHidden(name)) {
            return;
        }
        if (Files.isDirectory(entry)) {
            addFolder(entry, withValueOf(name, values));
        } else if (Files.isRegularFile(entry)) {
            addIfData(SourceFile.of(entry, entry.toString(), values), name);
        } else {
            leaveOut(entry.toString());
        }
    }

    private void addIfData(SourceFile file, String ownName) {
        if (file.format() != SourceFile.Format.JSON
                || JSON_NAME.matcher(ownName).matches()) {
            files.add(file);
        } else {
            leaveOut(file.name());
        }
    }

    private void leaveOut(String file) {
        warnings.accept(file + " is left out: it is not Avro or Parquet, and not named as JSON is.");
    }

    /** As in Spark, these are markers, checksums and unfinished output. */
    private static boolean isHidden(String name) {
        return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
    }

    private static AlluviumException isTable(String folder) {
        return new AlluviumException(folder + " is a Delta table, whose folder also holds rows that were deleted or"
                + " rewritten. 'load NEW --from-table OLD' copies its live rows. If it is the table to load"
                + " into, it comes first: load TABLE FILE.");
    }

    private static Map<String, String> withValueOf(String folder, Map<String, String> values) {
        int equals = folder.indexOf('=');
        if (equals <= 0) {
            return values;
        }
        Map<String, String> more = new LinkedHashMap<>(values);
        more.put(unescape(folder.substring(0, equals)), unescape(folder.substring(equals + 1)));
        return more;
    }

    private static String unescape(String text) {
        return URLDecoder.decode(
                text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), StandardCharsets.UTF_8);
    }
}

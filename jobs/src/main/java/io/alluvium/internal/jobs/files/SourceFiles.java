package io.alluvium.internal.jobs.files;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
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
            throw new AlluviumException(folder + " is a Delta table, whose folder also holds rows that were deleted or"
                    + " rewritten. 'load NEW --from-table OLD' copies its live rows. If it is the table to load"
                    + " into, it comes first: load TABLE FILE.");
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
        // As in Spark, these are markers, checksums and unfinished output.
        if (name.startsWith(".") || (name.startsWith("_") && !name.contains("="))) {
            return;
        }
        if (Files.isDirectory(entry)) {
            addFolder(entry, withValueOf(name, values));
            return;
        }
        SourceFile file = Files.isRegularFile(entry) ? SourceFile.of(entry, entry.toString(), values) : null;
        if (file != null
                && (file.format() != SourceFile.Format.JSON
                        || JSON_NAME.matcher(name).matches())) {
            files.add(file);
        } else {
            warnings.accept(entry + " is left out: it is not Avro or Parquet, and not named as JSON is.");
        }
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

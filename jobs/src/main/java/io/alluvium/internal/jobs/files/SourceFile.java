package io.alluvium.internal.jobs.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.errors.AlluviumException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.LocalInputFile;

/**
 * A file of records.
 *
 * @param name what the user calls it
 * @param folderValues what folders such as {@code day=2024-05-17} say about its rows
 */
public record SourceFile(
        Content content, String name, Format format, boolean gzipped, Map<String, String> folderValues) {
    private static final int BUFFER_BYTES = 1 << 16;

    public enum Format {
        AVRO,
        PARQUET,
        JSON
    }

    /** Where a file's bytes come from, as often as they are asked for. */
    public interface Content {
        InputFile ranges() throws IOException;

        default InputStream stream() throws IOException {
            return ranges().newStream();
        }
    }

    private record LocalContent(Path path, String name) implements Content {
        @Override
        public InputFile ranges() {
            return new LocalInputFile(path) {
                @Override
                public String toString() {
                    return name;
                }
            };
        }

        @Override
        public InputStream stream() throws IOException {
            return Files.newInputStream(path);
        }
    }

    static SourceFile of(Path path, String name, Map<String, String> folderValues) {
        return of(new LocalContent(path, name), name, folderValues);
    }

    /** Tells the format by the first bytes. What is neither Avro nor Parquet has to be JSON. */
    static SourceFile of(Content content, String name, Map<String, String> folderValues) {
        try {
            boolean gzipped = start(content, false).startsWith("\u001f\u008b");
            Format format =
                    switch (start(content, gzipped)) {
                        case "Obj\u0001" -> Format.AVRO;
                        case "PAR1" -> Format.PARQUET;
                        default -> Format.JSON;
                    };
            if (gzipped && format == Format.PARQUET) {
                throw new AlluviumException(name + " is Parquet inside gzip. Unpack it first.");
            }
            return new SourceFile(content, name, format, gzipped, folderValues);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    InputStream open() throws IOException {
        return open(content, gzipped);
    }

    public RowgroupFileReader openParquet() throws IOException {
        return RowgroupFileReader.open(content.ranges());
    }

    /** @param record counted from one */
    public String place(long record) {
        return name + ", record " + record;
    }

    /** The failure, with this file's name if it lacks that. */
    public AlluviumException named(AlluviumException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.contains(name) ? failure : new AlluviumException(name + ": " + message, failure);
    }

    public AlluviumException unreadable(IOException failure) {
        return unreadable(name, failure);
    }

    static AlluviumException unreadable(String name, IOException failure) {
        String cause = failure instanceof EOFException
                ? "it breaks off"
                : failure instanceof AccessDeniedException ? "permission is denied" : failure.getMessage();
        return new AlluviumException(name + " cannot be read: " + cause + ".", failure);
    }

    private static String start(Content content, boolean gzipped) throws IOException {
        try (InputStream stream = open(content, gzipped)) {
            return new String(stream.readNBytes(4), ISO_8859_1);
        }
    }

    private static InputStream open(Content content, boolean gzipped) throws IOException {
        InputStream file = content.stream();
        try {
            return new BufferedInputStream(gzipped ? new GZIPInputStream(file, BUFFER_BYTES) : file, BUFFER_BYTES);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }
}

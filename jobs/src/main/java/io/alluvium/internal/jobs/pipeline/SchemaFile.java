package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.load.files.AvroFile;
import io.alluvium.internal.load.files.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Reads {@code --schema}: an Avro schema, or an Avro container for the schema in its header. */
public final class SchemaFile {
    private SchemaFile() {}

    public static String read(Path path) {
        SourceFile file = Files.isRegularFile(path) ? SourceFile.of(path, "--schema " + path, Map.of()) : null;
        if (file == null || file.format() != SourceFile.Format.AVRO) {
            return TextFiles.read(path, "--schema");
        }
        try (AvroFile container = AvroFile.open(file)) {
            return container.schemaText();
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }
}

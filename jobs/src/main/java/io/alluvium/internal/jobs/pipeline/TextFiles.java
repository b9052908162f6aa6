package io.alluvium.internal.jobs.pipeline;

import com.google.common.collect.Maps;
import com.google.common.io.CharStreams;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the small text files that options name: UTF-8, or what a byte order mark says. */
final class TextFiles {
    private static final int MAX_MEGABYTES = 16;

    private TextFiles() {}

    /** Reads {@code key=value} lines, in Java's properties format. */
    static Map<String, String> readProperties(Path file, Option role) {
        Properties read = new Properties();
        try {
            read.load(new StringReader(read(file, role)));
        } catch (IOException | IllegalArgumentException e) {
            throw wrong(role, file, "is not a properties file: " + e.getMessage(), e);
        }
        return Maps.fromProperties(read);
    }

    /** @param role the {@link Option} that names the file, or other words for it */
    static String read(Path file, Object role) {
        try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
            if (Files.size(file) > MAX_MEGABYTES << 20) {
                throw wrong(role, file, "is larger than the limit of " + MAX_MEGABYTES + " MB.", null);
            }
            return CharStreams.toString(reader);
        } catch (NoSuchFileException e) {
            throw wrong(role, file, "does not exist.", e);
        } catch (CharacterCodingException e) {
            throw wrong(role, file, "is not UTF-8 text. Save it as UTF-8.", e);
        } catch (IOException e) {
            throw wrong(role, file, "cannot be read: " + e.getMessage(), e);
        }
    }

    private static UsageException wrong(Object role, Path file, String fault, @Nullable Exception origin) {
        return new UsageException(Problem.of("%s %s %s", role, file, fault), origin);
    }
}

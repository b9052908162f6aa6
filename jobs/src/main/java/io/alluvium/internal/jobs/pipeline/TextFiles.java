package io.alluvium.internal.jobs.pipeline;

import com.google.common.collect.Maps;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the small text files that options name: UTF-8, or what a byte order mark says. */
public final class TextFiles {
    private static final int MAX_MEGABYTES = 16;

    private TextFiles() {}

    /** Reads {@code key=value} lines, in Java's properties format. */
    public static Map<String, String> readProperties(Path file, String role) {
        Properties read = new Properties();
        try {
            read.load(new StringReader(read(file, role)));
        } catch (IOException | IllegalArgumentException e) {
            throw new UsageException(role + " " + file + " is not a properties file: " + e.getMessage(), e);
        }
        return Maps.fromProperties(read);
    }

    /** @param role the option that names the file, for errors */
    public static String read(Path file, String role) {
        try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
            if (Files.size(file) > MAX_MEGABYTES << 20) {
                throw new UsageException(role + " " + file + " is larger than the limit of " + MAX_MEGABYTES + " MB.");
            }
            StringWriter text = new StringWriter();
            reader.transferTo(text);
            return text.toString();
        } catch (NoSuchFileException e) {
            throw new UsageException(role + " " + file + " does not exist.", e);
        } catch (CharacterCodingException e) {
            throw new UsageException(role + " " + file + " is not UTF-8 text. Save it as UTF-8.", e);
        } catch (IOException e) {
            throw new UsageException(role + " " + file + " cannot be read: " + e.getMessage(), e);
        }
    }
}

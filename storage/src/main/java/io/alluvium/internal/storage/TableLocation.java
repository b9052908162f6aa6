package io.alluvium.internal.storage;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.net.UrlEscapers;
import io.alluvium.internal.errors.UsageException;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** Where a table is, and the options that its storage needs. It prints without them, as they may be secret. */
public record TableLocation(URI uri, Map<String, String> options) implements Serializable {
    private static final Pattern SCHEME = Pattern.compile("[a-z][a-z0-9+.-]+://|(?i:s3a?):/|file:/");

    public TableLocation {
        uri = URI.create(CharMatcher.is('/').trimTrailingFrom(uri.toString()).replaceFirst("^file:$", "file:///"));
        options = Map.copyOf(options);
        if (uri.getUserInfo() != null) {
            throw new UsageException("A table's URI cannot hold credentials. Give them with --storage.");
        }
    }

    public static TableLocation of(Path folder) {
        return new TableLocation(folder.toAbsolutePath().normalize().toUri(), Map.of());
    }

    /** Reads a path or a URI as a user types it. */
    public static TableLocation parse(String text, Map<String, String> options) {
        if (text.isBlank()) {
            throw new UsageException("The table's path is empty.");
        }
        try {
            if (!SCHEME.matcher(text).lookingAt()) {
                return new TableLocation(of(Path.of(text)).uri, options);
            }
            int colon = text.indexOf(':');
            URI uri = URI.create(Ascii.toLowerCase(text.substring(0, colon))
                    + text.substring(colon).replace(" ", "%20"));
            return new TableLocation(uri.getScheme().equals("file") ? of(Path.of(uri)).uri : uri, options);
        } catch (IllegalArgumentException e) {
            throw new UsageException("The table's location is neither a path nor a URI such as s3://lake/events.", e);
        }
    }

    /** The table beside this one whose name has this ending added. */
    public TableLocation withSuffix(String suffix) {
        return new TableLocation(
                URI.create(uri + UrlEscapers.urlPathSegmentEscaper().escape(suffix)), options);
    }

    @Override
    public String toString() {
        return uri.getScheme().equals("file") ? Path.of(uri).toString() : uri.toString();
    }
}

package io.alluvium.internal.s3;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.Storage;
import io.alluvium.internal.storage.StorageProvider;
import io.alluvium.internal.storage.TableLocation;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Opens {@code s3://bucket/folder}, and Hadoop's spelling of it. */
public final class S3Provider implements StorageProvider {
    private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9._-]{3,255}");

    @Override
    public Set<String> schemes() {
        return Set.of("s3", "s3a");
    }

    @Override
    public String pattern() {
        return "s3://BUCKET/FOLDER";
    }

    @Override
    public Storage open(TableLocation location) {
        URI uri = location.uri();
        String bucket = uri.getAuthority();
        // The text is not repeated, as what stands in the bucket's place may be a key and its secret.
        if (bucket == null || !BUCKET.matcher(bucket).matches()) {
            throw new UsageException(
                    Problem.of("An S3 location reads s3://BUCKET/FOLDER, with a bucket's name of at least three"
                                    + " letters, digits, dots or dashes.")
                            .remedy("The endpoint and the credentials are given with %s.", Option.STORAGE));
        }
        String path = CharMatcher.is('/').trimFrom(uri.getPath());
        List<String> folders = path.isEmpty() ? List.of() : Splitter.on('/').splitToList(path);
        if (uri.getQuery() != null || uri.getFragment() != null) {
            throw new UsageException(Problem.of("An S3 location cannot hold ? or #.")
                    .remedy(
                            "Write %%3F or %%23 where a folder's name has one, and give options with %s.",
                            Option.STORAGE));
        }
        if (folders.contains("") || folders.contains(".") || folders.contains("..")) {
            throw new UsageException(location + " has an empty, . or .. folder, which other engines read in another"
                    + " way than S3 does. Spell the path out.");
        }
        Connection connection = Connection.shared(S3Options.parse(location.options(), System.getenv()));
        return new S3Storage(new Bucket(connection, bucket), path.isEmpty() ? "" : path + "/");
    }
}

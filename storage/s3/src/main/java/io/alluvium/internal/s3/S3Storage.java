package io.alluvium.internal.s3;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.Schemes;
import io.alluvium.internal.storage.Storage;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.storage.TableLocation;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.apache.parquet.io.InputFile;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** The objects of a bucket whose keys start with a prefix. A folder exists while an object lies in it. */
@Schemes(
        value = {"s3", "s3a"},
        pattern = "s3://BUCKET/FOLDER")
public final class S3Storage implements Storage {
    private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9._-]{3,255}");

    private final String prefix;
    private final Bucket bucket;
    private final ConditionalPuts conditionalPuts;

    public S3Storage(TableLocation location) {
        this(
                checkedPrefix(location),
                new Bucket(Connection.shared(location.options()), location.uri().getAuthority()));
    }

    /** @param prefix empty, or ending in a slash */
    S3Storage(String prefix, Bucket bucket) {
        this.prefix = prefix;
        this.bucket = bucket;
        conditionalPuts = new ConditionalPuts(bucket);
    }

    @Override
    public Optional<StoredFile> stat(String path) throws IOException {
        if (path.isEmpty()) {
            ListObjectsV2Response page = page(listing(prefix).maxKeys(1).build());
            return page.contents().isEmpty() && page.commonPrefixes().isEmpty()
                    ? Optional.empty()
                    : Optional.of(new StoredFile("", 0, 0, true));
        }
        return bucket.head(key(path)).map(object -> file(path, object.contentLength(), object.lastModified()));
    }

    /** One committer looks up the files of all writers, and would otherwise spend its interval on round trips. */
    @Override
    public List<String> missing(List<String> paths) throws IOException {
        if (paths.size() < 2) {
            return Storage.super.missing(paths);
        }
        List<Future<Optional<StoredFile>>> answers = paths.stream()
                .map(path -> bucket.connection().lookUps().submit(() -> stat(path)))
                .toList();
        try {
            List<String> missing = new ArrayList<>();
            for (int index = 0; index < paths.size(); index++) {
                if (answers.get(index).get().isEmpty()) {
                    missing.add(paths.get(index));
                }
            }
            return missing;
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            Throwables.throwIfInstanceOf(cause, IOException.class);
            Throwables.throwIfUnchecked(cause);
            throw new IOException(cause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while looking up files in " + bucket.uri(prefix) + ".");
        } finally {
            answers.forEach(answer -> answer.cancel(false));
        }
    }

    @Override
    public List<StoredFile> listAfter(String folder, String name) throws IOException {
        String start = folder.isEmpty() ? prefix : key(folder) + "/";
        // A directory bucket lists in no order, and so only from the start.
        ListObjectsV2Request.Builder request =
                listing(start).startAfter(name.isEmpty() || bucket.isDirectory() ? null : start + name);
        List<StoredFile> files = new ArrayList<>();
        ListObjectsV2Response page;
        do {
            page = page(request.build());
            // A console marks a folder with an object whose key ends in a slash.
            page.contents().stream()
                    .filter(object -> !object.key().endsWith("/"))
                    .forEach(object -> files.add(file(path(object.key()), object.size(), object.lastModified())));
            page.commonPrefixes().stream()
                    .map(common -> common.prefix().substring(0, common.prefix().length() - 1))
                    .filter(key -> key.length() > start.length())
                    .forEach(key -> files.add(new StoredFile(path(key), 0, 0, true)));
            request.continuationToken(page.nextContinuationToken());
        } while (Boolean.TRUE.equals(page.isTruncated()));
        files.removeIf(file -> file.name().compareTo(name) <= 0);
        files.sort(comparing(StoredFile::path));
        return files;
    }

    @Override
    public byte[] read(String path) throws IOException {
        String key = key(path);
        return bucket.request(
                        "GetObject",
                        key,
                        s3 -> s3.getObjectAsBytes(
                                get -> get.bucket(bucket.name()).key(key)))
                .asByteArrayUnsafe();
    }

    @Override
    public InputFile open(String path) throws IOException {
        return RangedObject.open(bucket, key(path));
    }

    @Override
    public OutputStream create(String path) throws IOException {
        // An unfit store is refused before the work of a long load, not after.
        conditionalPuts.prove(prefix);
        return new Upload(bucket, key(path));
    }

    @Override
    public boolean createIfAbsent(String path, byte[] content) throws IOException {
        conditionalPuts.prove(prefix);
        return conditionalPuts.putIfAbsent(key(path), content);
    }

    @Override
    public void publish(String path, Content content) throws IOException {
        conditionalPuts.prove(prefix);
        Upload upload = new Upload(bucket, key(path));
        try {
            content.writeTo(upload);
            upload.closeIfAbsent(conditionalPuts);
        } finally {
            upload.abandon();
        }
    }

    @Override
    public void replace(String path, byte[] content) throws IOException {
        bucket.put(key(path), content, content.length);
    }

    @Override
    public void delete(String path) throws IOException {
        bucket.delete(key(path));
    }

    @Override
    public boolean isFileSystem() {
        return false;
    }

    private static String checkedPrefix(TableLocation location) {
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
        return path.isEmpty() ? "" : path + "/";
    }

    private ListObjectsV2Request.Builder listing(String start) {
        // XML cannot carry every character that a key may have.
        return ListObjectsV2Request.builder()
                .bucket(bucket.name())
                .prefix(start)
                .delimiter("/")
                .encodingType(EncodingType.URL);
    }

    private ListObjectsV2Response page(ListObjectsV2Request request) throws IOException {
        return bucket.request("ListBucket", request.prefix(), s3 -> s3.listObjectsV2(request));
    }

    /** Some stores list milliseconds, but a HEAD request gives seconds, and the log compares the two. */
    private static StoredFile file(String path, long size, Instant modified) {
        return new StoredFile(path, size, modified.truncatedTo(SECONDS).toEpochMilli(), false);
    }

    private String key(String path) {
        if (Splitter.on('/').splitToList(path).contains("..")) {
            throw new AlluviumException("The path " + path + " leads out of the table " + bucket.uri(prefix) + ".");
        }
        return prefix + path;
    }

    private String path(String key) {
        return key.substring(prefix.length());
    }
}

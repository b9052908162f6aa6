package io.alluvium.internal.s3;

import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** Makes requests to one bucket, and lets none of the SDK's exceptions out. */
record Bucket(Connection connection, String name) {
    /** @param action the permission that the request needs, such as {@code GetObject} */
    <T> T request(String action, String key, Function<S3Client, T> request) throws IOException {
        try {
            return request.apply(connection.client());
        } catch (SdkException e) {
            throw new Refusal(this, action, key, e).unlessFinal();
        }
    }

    Optional<HeadObjectResponse> head(String key) throws IOException {
        try {
            return Optional.of(request(
                    "GetObject",
                    key,
                    s3 -> s3.headObject(head -> head.bucket(name).key(key))));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Whether this is a directory bucket of S3 Express, or an access point to one. Amazon reserves these endings. */
    boolean isDirectory() {
        return name.endsWith("--x-s3") || name.endsWith("--xa-s3");
    }

    /**
     * The {@code Content-MD5} of a body. A bucket with Object Lock takes no body without a checksum, and this is the
     * one that every compatible store knows. A directory bucket has neither that lock nor this header.
     */
    @SuppressWarnings("deprecation") // The protocol chooses the hash.
    @Nullable
    String checksum(byte[] bytes, int length) {
        return isDirectory()
                ? null
                : BaseEncoding.base64()
                        .encode(Hashing.md5().hashBytes(bytes, 0, length).asBytes());
    }

    /** The first {@code length} bytes, which are not copied. */
    static RequestBody body(byte[] bytes, int length) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(bytes, 0, length), length, "application/octet-stream");
    }

    void put(String key, byte[] bytes, int length) throws IOException {
        request(
                "PutObject",
                key,
                s3 -> s3.putObject(
                        put -> put.bucket(name).key(key).contentMD5(checksum(bytes, length)), body(bytes, length)));
    }

    void delete(String key) throws IOException {
        try {
            request(
                    "DeleteObject",
                    key,
                    s3 -> s3.deleteObject(delete -> delete.bucket(name).key(key)));
        } catch (NoSuchFileException e) {
            // Amazon's S3 says nothing of a key that is gone, but others do.
        }
    }

    String uri(String key) {
        return "s3://" + name + "/" + key;
    }
}

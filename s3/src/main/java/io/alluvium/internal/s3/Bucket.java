package io.alluvium.internal.s3;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.function.Function;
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

    void put(String key, RequestBody body) throws IOException {
        request("PutObject", key, s3 -> s3.putObject(put -> put.bucket(name).key(key), body));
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

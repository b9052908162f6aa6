package io.alluvium.internal.s3;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.Abandonable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * A new object, of which at most one part is in memory. A small one takes a single request. It appears whole when the
 * stream is closed, and not at all if a part has failed.
 */
final class Upload extends OutputStream implements Abandonable {
    /** S3 takes 10,000 parts, so a file can have 80 GB. */
    private static final int PART_BYTES = 8 << 20;

    private final Bucket bucket;
    private final String key;
    private final List<CompletedPart> parts = new ArrayList<>();
    private byte[] buffer = new byte[16 << 10];
    private int buffered;
    private @Nullable String multipartId;
    private State state = State.OPEN;

    private enum State {
        OPEN,
        STORED,
        ABANDONED
    }

    Upload(Bucket bucket, String key) {
        this.bucket = bucket;
        this.key = key;
    }

    @Override
    public void write(int value) throws IOException {
        makeRoom();
        buffer[buffered++] = (byte) value;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        Objects.checkFromIndexSize(from, length, bytes.length);
        for (int done = 0; done < length; ) {
            makeRoom();
            int count = Math.min(length - done, buffer.length - buffered);
            System.arraycopy(bytes, from + done, buffer, buffered, count);
            buffered += count;
            done += count;
        }
    }

    @Override
    public void close() throws IOException {
        if (state == State.STORED) {
            return;
        }
        checkOpen();
        try {
            if (multipartId == null) {
                bucket.put(key, buffer, buffered);
            } else {
                complete();
            }
        } catch (IOException | RuntimeException e) {
            abandon();
            throw e;
        }
        end(State.STORED);
    }

    /** Not every store takes a condition on an upload in parts, so for that it looks first. */
    void closeIfAbsent(ConditionalPuts puts) throws IOException {
        if (multipartId == null) {
            puts.putIfAbsent(key, Arrays.copyOf(buffer, buffered));
        } else if (bucket.head(key).isEmpty()) {
            close();
        }
    }

    @Override
    public void abandon() {
        if (state != State.OPEN) {
            return;
        }
        end(State.ABANDONED);
        if (multipartId != null) {
            abortParts();
        }
    }

    private void makeRoom() throws IOException {
        checkOpen();
        if (buffered == PART_BYTES) {
            try {
                sendPart();
            } catch (IOException | RuntimeException e) {
                abandon();
                throw e;
            }
        } else if (buffered == buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.min(PART_BYTES, 4 * buffer.length));
        }
    }

    private void sendPart() throws IOException {
        if (multipartId == null) {
            multipartId = send(s3 -> s3.createMultipartUpload(
                            start -> start.bucket(bucket.name()).key(key)))
                    .uploadId();
        }
        int number = parts.size() + 1;
        String tag = send(s3 -> s3.uploadPart(
                        part -> part.bucket(bucket.name())
                                .key(key)
                                .uploadId(multipartId)
                                .partNumber(number)
                                .contentMD5(bucket.checksum(buffer, buffered)),
                        Bucket.body(buffer, buffered)))
                .eTag();
        parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        buffered = 0;
    }

    private void complete() throws IOException {
        long size = (long) parts.size() * PART_BYTES + buffered;
        sendPart();
        try {
            send(s3 -> s3.completeMultipartUpload(complete -> complete.bucket(bucket.name())
                    .key(key)
                    .uploadId(multipartId)
                    .multipartUpload(upload -> upload.parts(parts))));
        } catch (IOException e) {
            // A retry finds no such upload if its first attempt completed it.
            if (bucket.head(key)
                    .filter(object -> object.contentLength() == size)
                    .isEmpty()) {
                throw e;
            }
        }
    }

    /** Parts are billed until then. Flink cancels a task by interrupting it, which would stop this request too. */
    private void abortParts() {
        boolean interrupted = Thread.interrupted();
        try {
            bucket.request(
                    "AbortMultipartUpload",
                    key,
                    s3 -> s3.abortMultipartUpload(
                            abort -> abort.bucket(bucket.name()).key(key).uploadId(multipartId)));
        } catch (IOException | AlluviumException e) {
            LoggerFactory.getLogger(Upload.class).warn("Could not abort the upload of {}", bucket.uri(key), e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private <T> T send(Function<S3Client, T> request) throws IOException {
        return bucket.request("PutObject", key, request);
    }

    private void end(State last) {
        state = last;
        buffer = new byte[0];
    }

    private void checkOpen() throws IOException {
        if (state != State.OPEN) {
            throw new IOException("The upload of " + bucket.uri(key) + " has ended.");
        }
    }
}

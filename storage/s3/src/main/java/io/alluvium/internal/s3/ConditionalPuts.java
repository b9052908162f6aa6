package io.alluvium.internal.s3;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/**
 * Gives each key to one writer, with {@code If-None-Match: *}.
 *
 * <p>A request whose answer is lost is sent again, by the SDK or by a proxy, and then meets its own object. So a put
 * carries a random mark, and has lost only if the object bears another. And once one attempt has gone unanswered, no
 * later refusal shows that nothing was written.
 */
record ConditionalPuts(Bucket bucket) {
    private static final String MARK = "alluvium-put";
    private static final int TAKEN = 412;
    private static final int CONTESTED = 409;
    private static final int NOT_IMPLEMENTED = 501;
    private static final int MAX_ROUNDS = 6;

    /** Refuses a store on which two writers could both win. It asks once for each bucket. */
    void prove(String prefix) throws IOException {
        if (bucket.connection().provenBuckets().contains(bucket.name())) {
            return;
        }
        String key = prefix + ".conditional-put-" + UUID.randomUUID();
        putIfAbsent(key, new byte[1]);
        try {
            if (putIfAbsent(key, new byte[1])) {
                throw unfit("ignores");
            }
            bucket.connection().provenBuckets().add(bucket.name());
        } finally {
            discard(key);
        }
    }

    boolean putIfAbsent(String key, byte[] content) throws IOException {
        String mark = UUID.randomUUID().toString();
        PutObjectRequest request = PutObjectRequest.builder()
                .bucket(bucket.name())
                .key(key)
                .ifNoneMatch("*")
                .contentMD5(bucket.checksum(content, content.length))
                .metadata(Map.of(MARK, mark))
                .build();
        for (int round = 1; ; round++) {
            Refusal refusal;
            try {
                bucket.connection().client().putObject(request, Bucket.body(content, content.length));
                return true;
            } catch (SdkException e) {
                refusal = new Refusal(bucket, "PutObject", key, e);
            }
            if (refusal.status() != TAKEN && refusal.status() != CONTESTED) {
                throw failure(refusal, round);
            }
            Optional<HeadObjectResponse> holder = holder(key);
            if (holder.isPresent()) {
                return holder.get().metadata().containsValue(mark);
            }
            // A rival's put is still under way, and may yet fail.
            if (round == MAX_ROUNDS) {
                throw refusal.passing();
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10L << round));
        }
    }

    private IOException failure(Refusal refusal, int round) {
        if (round > 1 || !Objects.equals(refusal.error().numAttempts(), 1)) {
            return refusal.passing();
        }
        if (refusal.status() == NOT_IMPLEMENTED) {
            throw unfit("does not support");
        }
        return refusal.unlessFinal();
    }

    private Optional<HeadObjectResponse> holder(String key) throws IOException {
        try {
            return bucket.head(key);
        } catch (AlluviumException e) {
            throw new Refusal.StoreException(String.valueOf(e.getMessage()), e);
        }
    }

    private void discard(String key) {
        try {
            bucket.delete(key);
        } catch (IOException | AlluviumException e) {
            LoggerFactory.getLogger(ConditionalPuts.class).warn("Could not delete {}", bucket.uri(key), e);
        }
    }

    private AlluviumException unfit(String verb) {
        return new AlluviumException("Nothing is written to the bucket " + bucket.name() + ": "
                + bucket.connection().name() + " " + verb + " conditional puts (If-None-Match), so two writers could"
                + " overwrite each other's commits. Upgrade the store, or use one that has them. Reading works.");
    }
}

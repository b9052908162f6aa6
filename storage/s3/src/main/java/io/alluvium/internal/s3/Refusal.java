package io.alluvium.internal.s3;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Phrase;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Term;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.NoSuchFileException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;

/** A request that has failed, retries included, in words for the user. */
record Refusal(Bucket bucket, String action, String key, SdkException error) {
    private static final Term REGION = Option.STORAGE.with("region=NAME");

    /** An error that may pass. */
    static final class StoreException extends IOException {
        private static final long serialVersionUID = 1;

        StoreException(String message, Throwable cause) {
            super(message, cause);
        }

        /** Callers put I/O errors into their own sentences, where a class name would say nothing. */
        @Override
        @SuppressWarnings("OverrideThrowableToString")
        public String toString() {
            return String.valueOf(getMessage());
        }
    }

    /** The HTTP status, or 0 if there was no answer. */
    int status() {
        return error instanceof AwsServiceException answer ? answer.statusCode() : 0;
    }

    /** Returns an error that may pass, and throws one that will not. */
    IOException unlessFinal() {
        if (code().equals("NoSuchKey")) {
            return new NoSuchFileException(bucket.uri(key));
        }
        // A bare 404 has broken off, or comes from a gateway whose store is away: neither a missing file nor final.
        boolean unexplained = status() == 404 && code().isEmpty();
        boolean throttled = error instanceof AwsServiceException answer && answer.isThrottlingException();
        Phrase remedy = unexplained || throttled ? null : remedy();
        if (remedy != null) {
            throw new AlluviumException(Problem.of(describe()).remedy(remedy), error);
        }
        return passing();
    }

    IOException passing() {
        Problem problem = Problem.of(describe());
        boolean unanswered = status() == 0 && !(error instanceof AbortedException);
        return new StoreException((unanswered ? problem.remedy(connectionRemedy()) : problem).toString(), error);
    }

    /** Null if waiting may help. */
    private @Nullable Phrase remedy() {
        return switch (code()) {
            case "NoSuchBucket" ->
                Phrase.of("Create the bucket %s, or check its name and the endpoint.", bucket.name());
            case "InvalidAccessKeyId" ->
                Phrase.of(
                        "Check the access key, and for a store other than Amazon's that %s is given.",
                        S3Option.ENDPOINT.term());
            case "SignatureDoesNotMatch" -> Phrase.of("Check the secret key.");
            case "ExpiredToken", "InvalidToken", "InvalidTokenId" -> Phrase.of("Renew the session token.");
            case "AuthorizationHeaderMalformed", "PermanentRedirect", "InvalidRegion" ->
                Phrase.of("Give the bucket's region with %s.", REGION);
            case "RequestTimeTooSkewed" -> Phrase.of("Set this machine's clock.");
            case "RequestTimeout", "IncompleteBody", "NoSuchUpload", "BadDigest", "XAmzContentSHA256Mismatch" -> null;
            default ->
                switch (status()) {
                    case 401, 403 ->
                        Phrase.of(
                                "Check the credentials, and that they have the permission %s.",
                                bucket.isDirectory() ? "s3express:CreateSession" : "s3:" + action);
                    case 301, 400, 404, 405, 501 -> Phrase.of("Check the endpoint, the region and the credentials.");
                    case 507 -> Phrase.of("The table is unharmed. Free some space and run again.");
                    default -> null;
                };
        };
    }

    private Phrase connectionRemedy() {
        if (bucket.isDirectory() && Throwables.getRootCause(error) instanceof UnknownHostException) {
            return Phrase.of("A directory bucket is found only in its own region. Give that with %s.", REGION);
        }
        return Throwables.getCausalChain(error).stream().anyMatch(SSLException.class::isInstance)
                ? Phrase.of(
                        "Check whether the endpoint should start with http://, and that Java trusts its certificate.")
                : Phrase.of("Check the endpoint, and that the store is up.");
    }

    private String describe() {
        String store = bucket.connection().name();
        if (error instanceof AwsServiceException answer) {
            String words = code().isEmpty()
                    ? ""
                    : " " + code() + ": " + answer.awsErrorDetails().errorMessage();
            return "On " + bucket.uri(key) + ", " + store + " answered " + status() + withoutStop(words) + ".";
        }
        Throwable root = Throwables.getRootCause(error);
        String reason = root instanceof UnknownHostException
                ? "its host name is unknown"
                : root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
        return "Cannot reach " + store + " for " + bucket.uri(key) + ": " + withoutStop(reason) + ".";
    }

    /** Empty in the answer to a HEAD request, which has no body. */
    private String code() {
        return error instanceof AwsServiceException answer && answer.awsErrorDetails() != null
                ? Strings.nullToEmpty(answer.awsErrorDetails().errorCode())
                : "";
    }

    private static String withoutStop(String sentence) {
        return CharMatcher.anyOf(". ").trimTrailingFrom(sentence);
    }
}

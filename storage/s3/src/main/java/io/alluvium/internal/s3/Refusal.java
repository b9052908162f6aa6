package io.alluvium.internal.s3;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import javax.net.ssl.SSLException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;

/** A request that has failed, retries included, in words for the user. */
record Refusal(Bucket bucket, String action, String key, SdkException error) {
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
        Optional<String> advice = unexplained || throttled ? Optional.empty() : advice();
        if (advice.isPresent()) {
            throw new AlluviumException(describe() + " " + advice.get(), error);
        }
        return passing();
    }

    IOException passing() {
        return new StoreException(describe() + (status() == 0 ? connectionAdvice() : ""), error);
    }

    /** Present if waiting will not help. */
    private Optional<String> advice() {
        return Optional.ofNullable(
                switch (code()) {
                    case "NoSuchBucket" ->
                        "Create the bucket " + bucket.name() + ", or check its name and the endpoint.";
                    case "InvalidAccessKeyId" ->
                        "Check the access key, and for a store other than Amazon's that --storage endpoint is given.";
                    case "SignatureDoesNotMatch" -> "Check the secret key.";
                    case "ExpiredToken", "InvalidToken", "InvalidTokenId" -> "Renew the session token.";
                    case "AuthorizationHeaderMalformed", "PermanentRedirect", "InvalidRegion" ->
                        "Give the bucket's region with --storage region=NAME.";
                    case "RequestTimeTooSkewed" -> "Set this machine's clock.";
                    case "RequestTimeout", "IncompleteBody", "NoSuchUpload", "BadDigest", "XAmzContentSHA256Mismatch" ->
                        null;
                    default ->
                        switch (status()) {
                            case 401, 403 ->
                                "Check the credentials, and that they have the permission "
                                        + (bucket.isDirectory() ? "s3express:CreateSession" : "s3:" + action) + ".";
                            case 301, 400, 404, 405, 501 -> "Check the endpoint, the region and the credentials.";
                            case 507 -> "The table is unharmed. Free some space and run again.";
                            default -> null;
                        };
                });
    }

    private String connectionAdvice() {
        if (error instanceof AbortedException) {
            return "";
        }
        if (bucket.isDirectory() && Throwables.getRootCause(error) instanceof UnknownHostException) {
            return " A directory bucket is found only in its own region. Give that with --storage region=NAME.";
        }
        return Throwables.getCausalChain(error).stream().anyMatch(SSLException.class::isInstance)
                ? " Check whether the endpoint should start with http://, and that Java trusts its certificate."
                : " Check the endpoint, and that the store is up.";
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

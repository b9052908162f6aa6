package io.alluvium.internal.s3;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Finds the credentials that the options stand for. */
final class Credentials {
    private static final Problem NONE_FOUND = Problem.of(
                    "Found no credentials for S3: not in the environment, in ~/.aws, or as a role of this machine.")
            .remedy("Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
            .remedy("Or give access-key and secret-key in %s.", Option.STORAGE_CONFIG.with("FILE"))
            .remedy("For a public bucket, add %s.", Option.STORAGE.with("anonymous=true"));

    private Credentials() {}

    /** Asks once now. Having none is final, whereas a later failure to refresh them may pass. */
    static AwsCredentialsProvider of(S3Options options) {
        AwsCredentialsProvider provider = choose(options);
        try {
            provider.resolveCredentials();
            return provider;
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Credentials.class).warn("No credentials for S3: {}", e.getMessage());
            throw new AlluviumException(
                    options.get(S3Option.PROFILE)
                            .map(name -> Problem.of("The AWS profile %s gives no credentials for S3.", name)
                                    .remedy("Check its name and log in with it. The log has the details."))
                            .orElse(NONE_FOUND),
                    e);
        }
    }

    private static AwsCredentialsProvider choose(S3Options options) {
        if (options.anonymous()) {
            return AnonymousCredentialsProvider.create();
        }
        return options.keys()
                .<AwsCredentialsProvider>map(StaticCredentialsProvider::create)
                .or(() -> options.get(S3Option.PROFILE).map(ProfileCredentialsProvider::create))
                .orElseGet(() -> DefaultCredentialsProvider.builder().build());
    }
}

package io.alluvium.internal.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.UnknownHostException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.exception.SdkClientException;

class RefusalTest {
    private final Connection connection = Connection.shared(S3Options.parse(
            Map.of("endpoint", "http://127.0.0.1:1", "access-key", "dummy", "secret-key", "dummy"), Map.of()));

    /** Its host name holds the region, and Amazon redirects no request for it. */
    @Test
    void aDirectoryBucketWhoseHostIsUnknownIsToldToNameItsRegion() {
        assertThat(unknownHost("lake--usw2-az1--x-s3")).hasMessageContaining("--storage region=NAME");
        assertThat(unknownHost("lake")).hasMessageContaining("Check the endpoint");
    }

    private IOException unknownHost(String bucket) {
        SdkClientException failure = SdkClientException.create("No answer", new UnknownHostException());
        return new Refusal(new Bucket(connection, bucket), "GetObject", "key", failure).unlessFinal();
    }
}

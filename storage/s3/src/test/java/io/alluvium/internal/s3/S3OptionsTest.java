package io.alluvium.internal.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.Storage;
import io.alluvium.internal.storage.TableLocation;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

class S3OptionsTest {
    private static final Optional<String> NO_PROFILE = Optional.empty();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "endpoint=http://store:9000/ region=eu-west-1 path-style=no access-key=A secret-key=S",
                "AWS_ENDPOINT_URL=http://store:9000 AWS_REGION=eu-west-1 AWS_VIRTUAL_HOSTED_STYLE_REQUEST=true"
                        + " AWS_ACCESS_KEY_ID=A aws_secret_access_key=S AWS_ALLOW_HTTP=true conditional_put=etag",
                "fs.s3a.endpoint=store:9000 fs.s3a.connection.ssl.enabled=false fs.s3a.endpoint.region=eu-west-1"
                        + " fs.s3a.path.style.access=false fs.s3a.access.key=A spark.hadoop.fs.s3a.secret.key=S",
                "s3.endpoint=http://store:9000 s3.region=eu-west-1 s3.path.style.access=False s3.access-key=A"
                        + " s3.secretKey=S session-token="
            })
    void theSpellingsOfOtherEnginesMeanTheSame(String pairs) {
        S3Options options = parse(pairs);

        assertThat(options.endpoint(NO_PROFILE)).contains(URI.create("http://store:9000"));
        assertThat(options.region(NO_PROFILE)).isEqualTo("eu-west-1");
        assertThat(options.pathStyle(options.endpoint(NO_PROFILE))).isFalse();
        assertThat(options.keys()).contains(AwsBasicCredentials.create("A", "S"));
    }

    @Test
    void anOptionComesBeforeTheEnvironmentAndThatBeforeTheProfile() {
        Map<String, String> environment = Map.of("AWS_ENDPOINT_URL", "variable", "AWS_ENDPOINT_URL_S3", "");
        Optional<String> profile = Optional.of("profile");

        assertThat(S3Options.parse(Map.of("endpoint", "option"), environment).endpoint(profile))
                .contains(URI.create("https://option"));
        assertThat(S3Options.parse(Map.of(), environment).endpoint(profile)).contains(URI.create("https://variable"));
        assertThat(S3Options.parse(Map.of(), Map.of()).endpoint(profile)).contains(URI.create("https://profile"));
    }

    @ParameterizedTest
    @CsvSource({"region=us-east-2, false", "endpoint=s3.eu-west-1.amazonaws.com, false", "endpoint=store, true"})
    void pathStyleIsTheDefaultOfOtherStoresThanAmazons(String pair, boolean expected) {
        S3Options options = parse(pair);

        assertThat(options.pathStyle(options.endpoint(NO_PROFILE))).isEqualTo(expected);
    }

    /** Each is refused before a client exists. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s3://lake/t              | endpiont=hush                      | no option endpiont. Did you mean endpoint?
            s3://lake/t              | fs.s3a.secert.key=hush             | Did you mean secret-key?
            s3://lake/t              | secret-key=hush                    | access-key is missing or empty
            s3://lake/t              | secret-key=hush s3.secret-key=more | secret-key is given under two spellings
            s3://lake/t              | endpoint=http://me:hush@store      | no credentials in it
            s3://lake/t              | endpoint=ftp://store               | must be a URL such as
            s3://lake/t              | path-style=maybe                   | path-style must be true or false, not maybe
            s3://lake/t              | region=eu/west                     | region must be a name such as
            s3://lake/t              | retries=0                          | from 1 to 100, not 0
            s3://lake/t              | timeout=soon                       | --storage timeout:
            s3://lake/t              | timeout=0s                         | above zero
            s3://me:hush/more@lake/t | retries=0                          | s3://BUCKET/FOLDER
            s3://me:hush@lake/t      | retries=0                          | cannot hold credentials
            S3:/lake/t               | retries=0                          | s3://BUCKET/FOLDER
            s3://lake/t?key=hush     | retries=0                          | cannot hold ? or #
            s3a://lake/a//t          | retries=0                          | has an empty, . or .. folder
            """)
    void aWrongCallIsExplainedWithoutItsSecret(String uri, String pairs, String message) {
        assertThatThrownBy(() -> Storage.of(TableLocation.parse(uri, pairs(pairs))))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hush");
    }

    @Property(seed = "6", tries = 300)
    void anyTextIsAnEndpointOrIsRefused(@ForAll @StringLength(max = 12) String text) {
        try {
            S3Options.parse(Map.of("endpoint", text), Map.of())
                    .endpoint(NO_PROFILE)
                    .ifPresent(uri -> assertThat(uri.getHost()).isNotEmpty());
        } catch (UsageException e) {
            assertThat(e).hasMessageContaining("endpoint");
        }
    }

    private static S3Options parse(String pairs) {
        return S3Options.parse(pairs(pairs), Map.of());
    }

    private static Map<String, String> pairs(String text) {
        Map<String, String> pairs = new HashMap<>();
        for (String pair : text.split(" ", -1)) {
            pairs.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        return pairs;
    }
}

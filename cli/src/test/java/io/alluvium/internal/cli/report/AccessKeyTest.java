package io.alluvium.internal.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessKeyTest {
    @TempDir
    Path folder;

    @Test
    void aTokenIsNewEachTimeAndHoldsForItsPortUntilTheKeyIsDeleted() throws IOException {
        String token = AccessKey.in(folder).newToken(8090);
        AccessKey restarted = AccessKey.in(folder);

        assertThat(restarted.newToken(8090)).isNotEqualTo(token);
        assertThat(restarted.accepts(token, 8090)).isTrue();
        assertThat(restarted.accepts(token, 8091)).isFalse();
        assertThat(restarted.accepts(token.substring(0, token.length() - 1), 8090))
                .isFalse();
        assertThat(restarted.accepts("", 8090)).isFalse();
        Path key = folder.resolve("ui-key-v1");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
                .isEqualTo("rw-------");
        Files.delete(key);
        assertThat(AccessKey.in(folder).accepts(token, 8090)).isFalse();
    }

    @Test
    void aBookmarkFromTheFirstVersionOfTheKeyStillOpens() throws IOException {
        Files.writeString(folder.resolve("ui-key-v1"), "0123456789abcdef0123456789abcdef");

        assertThat(AccessKey.in(folder).accepts("00000000000000ffd5023df771de2093209b3cfbbe0d7b26", 8090))
                .isTrue();
    }
}

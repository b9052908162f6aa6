package io.alluvium.internal.jobs.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class PortOptionsTest {
    @Test
    void aPortThatIsTakenIsRefusedAndZeroIsAlwaysFree() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddresses.forString(LocalPort.HOST))) {
            assertThatThrownBy(ports("--web-port=" + taken.getLocalPort())::checkFree)
                    .hasMessageContainingAll("for --web-port", "or 0 for any free one");
        }

        assertThatCode(ports("--web-port=0", "--metrics-port=0")::checkFree).doesNotThrowAnyException();
    }

    @Test
    void anImpossiblePortIsAWrongCall() {
        assertThatThrownBy(ports("--web-port=9", "--metrics-port=9")::checkFree)
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("are both 9");
        assertThatThrownBy(ports("--metrics-port=65536")::checkFree)
                .hasMessage("--metrics-port is 65536, but must be from 0 to 65535.");
    }

    @Test
    void aClusterSaysThatItIgnoresThem() {
        assertThat(ports().noticeOnCluster()).isEmpty();
        assertThat(ports("--web-port=0").noticeOnCluster()).get().asString().contains("are ignored here");
    }

    private static PortOptions ports(String... flags) {
        return CommandLine.populateCommand(new PortOptions(), flags);
    }
}

package io.alluvium.internal.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.Alluvium;
import io.alluvium.internal.cli.testing.Readings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClosedOutputTest {
    @Test
    void aLostListingIsAFailureAndALostSummaryOfACommitIsNot(@TempDir Path folder) {
        Readings readings = Readings.create(folder, "");
        readings.append(1, 3);

        assertThat(statusOf("history", folder.toString())).isOne();
        assertThat(statusOf("delete", folder.toString(), "--where", "id = 0")).isZero();
        assertThat(readings.table().snapshot().liveRows()).isEqualTo(2);
    }

    private static int statusOf(String... arguments) {
        PrintWriter closed = new PrintWriter(new StringWriter());
        closed.close();
        return new Shell(Alluvium.commands())
                .run(new Terminal(closed, new PrintWriter(new StringWriter()), false), arguments);
    }
}

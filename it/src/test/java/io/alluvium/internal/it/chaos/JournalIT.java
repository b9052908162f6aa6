package io.alluvium.internal.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalIT {
    @TempDir
    Path parent;

    @Test
    void aFailedRoundKeepsItsSeedItsEventsAndItsMessage() throws IOException {
        assertThatThrownBy(() -> Journal.keep(parent, "seed 9", "-Dchaos.only=9", journal -> {
                    journal.note("KILL");
                    throw new AssertionError("rows lost");
                }))
                .hasMessageContainingAll("seed 9", "-Dchaos.only=9", "rows lost", parent.toString());

        assertThat(new Journal(MoreFiles.listFiles(parent).get(0)).file())
                .content()
                .containsSubsequence("-Dchaos.only=9", "KILL", "rows lost");
    }

    @Test
    void aRoundThatPassesLeavesNothing() throws IOException {
        Journal.keep(parent, "seed 9", "-Dchaos.only=9", journal -> journal.note("KILL"));

        assertThat(parent).isEmptyDirectory();
    }
}

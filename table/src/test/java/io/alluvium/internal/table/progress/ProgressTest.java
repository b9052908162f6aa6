package io.alluvium.internal.table.progress;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgressTest {
    private static final String OFFSET = "alluvium.v1:p:offset:t:0";
    private static final String LEADER_EPOCH = "alluvium.v1:p:leader-epoch:t:0";

    private Table table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = Tables.create(TableLocation.of(folder), TableDefinition.of(Tables.IDS));
    }

    @Test
    void theStoredLeaderEpochHoldsTheLowHalfOfItsOffset() {
        commit(Notes.NONE.transaction(OFFSET, 200).transaction(LEADER_EPOCH, 30_064_771_272L));

        assertThat(progress().leaderEpoch("t:0")).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1L << 31, (1L << 32) - 1, Long.MAX_VALUE})
    void anyOffsetKeepsAnyLeaderEpoch(long offset) {
        for (int epoch : new int[] {0, Integer.MAX_VALUE}) {
            commit(progress().setPosition("t:0", offset, epoch));

            assertThat(progress().leaderEpoch("t:0")).isEqualTo(epoch);
        }
    }

    @Test
    void aLeaderEpochIsIgnoredOnceAWriterThatKnowsNoneHasMovedTheOffset() {
        commit(progress().setPosition("t:0", 200, 7));
        commit(Notes.NONE.transaction(OFFSET, 300));

        assertThat(progress().leaderEpoch("t:0")).isEqualTo(Range.NO_LEADER_EPOCH);
    }

    @Test
    void settingTheSameOffsetWithoutALeaderEpochDropsTheOldOne() {
        commit(progress().setPosition("t:0", 200, 7));
        commit(progress().setPosition("t:0", 200));

        assertThat(progress().leaderEpoch("t:0")).isEqualTo(Range.NO_LEADER_EPOCH);
    }

    @Test
    void aRestoreBringsBackTheLeaderEpochWithItsOffset() {
        commit(progress().setPosition("t:0", 100, 3));
        TableSnapshot earlier = table.snapshot();
        commit(progress().setPosition("t:0", 200, 7));

        commit(Progress.copy(table.snapshot(), earlier));

        assertThat(progress().position("t:0")).hasValue(100);
        assertThat(progress().leaderEpoch("t:0")).isEqualTo(3);
    }

    @Test
    void aPipelineIsKnownByItsPropertiesAlone() {
        commit(Notes.NONE.property("alluvium.v1:p:source:t", "c/i").property("alluvium.v1:p:inputs:t", "3"));

        assertThat(Progress.pipelines(table.snapshot())).containsExactly("p");
        assertThat(progress().inputCount("t")).isEqualTo(3);
    }

    private void commit(Notes notes) {
        Annotate.NOTES.commit(table, attempt -> notes);
    }

    private Progress progress() {
        return new Progress(table.snapshot(), "p");
    }
}

package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VectorsOffTest {
    @Test
    void aFileWithDeletedRowsIsPackedOnlyWhileDeletionVectorsAreOn(@TempDir Path folder) {
        Fixture table = new Fixture(folder, "delta.enableDeletionVectors=true", "rowgroup.max-rows=100");
        for (int file = 0; file < 3; file++) {
            table.append(100);
            table.run(Goal.COMPRESS_ALL);
        }
        table.delete(id -> id == 0);
        List<DataFile> marked = table.table.snapshot().files().stream()
                .filter(file -> file.deletedRows() > 0)
                .toList();
        Tables.set(table.table, "delta.enableDeletionVectors=false");

        assertThat(table.run(Goal.OPTIMIZE).complete()).isTrue();

        assertThat(table.table.snapshot().files()).hasSize(2).containsAll(marked);
        Tables.set(table.table, "delta.enableDeletionVectors=true");
        table.run(Goal.OPTIMIZE);
        assertThat(table.table.snapshot().files()).hasSize(1);
        table.assertRows();
    }
}

package io.alluvium.internal.deltalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataFileTest {
    @ParameterizedTest
    @ValueSource(strings = {"plain.parquet", "a=b c/f", "a=1+1/f", "a=100%25/f", "a=é😀/f", "a=x:/f"})
    void aPathOfStorageSurvivesTheLogsSpelling(String path) {
        assertThat(file(DataFile.logPath(path), null).storagePath()).isEqualTo(path);
    }

    @Test
    void twoSpellingsOfAPathAreOneFile() {
        assertThat(file("a%3D1+1/f", null).version())
                .isEqualTo(file("a=1%2B1/f", null).version());
    }

    @ParameterizedTest
    @ValueSource(strings = {"/lake/other/f", "s3://lake/other/f", "file:/lake/f"})
    void aFileOutsideTheTableIsRefused(String path) {
        assertThatThrownBy(file(path, null)::storagePath).hasMessageContaining("shallow clone");
    }

    @Test
    void theRowsAreFoundAnywhereInTheStatisticsButNotInAColumnOfThatName() {
        assertThat(file("f", "{\"minValues\":{\"numRecords\":1},\"numRecords\":9}")
                        .rows())
                .isEqualTo(9);
        assertThat(file("f", "{\"minValues\":{\"numRecords\":1}}").rows()).isEqualTo(DataFile.UNKNOWN_ROWS);
    }

    @Test
    void loosenedBoundsKeepEveryDigit() {
        String bounds = "{\"numRecords\":9,\"minValues\":{\"d\":12345678901234567890.123456789}";

        assertThat(file("f", bounds + "}").withLooseBounds().statistics())
                .isEqualTo(bounds + ",\"tightBounds\":false}");
    }

    @Property(seed = "1", tries = 200)
    void aDeletionVectorNamesItsFileWhateverItsId(@ForAll long high, @ForAll long low) {
        UUID id = new UUID(high, low);
        DataFile worn = file("f", "{\"numRecords\":9}").withDeletionVector(DeletionVector.inFile(id, 1, 34, 2));

        assertThat(worn.storagePaths()).containsExactly("f", "deletion_vector_" + id + ".bin");
        assertThat(worn.liveRows()).isEqualTo(7);
    }

    /** The digits and their bytes are the test vector of ZeroMQ's specification. */
    @Test
    void anotherEnginesDeletionVectorIsInTheLogOrInAFolderOfTheTable() {
        DeletionVector inline = new DeletionVector("i", "HelloWorld", null, 7, 1);
        String digits = DeletionVector.inFile(new UUID(1, 2), 1, 34, 2).pathOrInlineDv();

        assertThat(inline.storagePath()).isEmpty();
        assertThat(inline.inlineBytes())
                .isEqualTo(ByteBuffer.wrap(HexFormat.of().parseHex("864FD26FB559F7")));
        assertThat(new DeletionVector("u", "ab" + digits, 1, 34, 2).storagePath())
                .contains("ab/" + DeletionVector.fileName(new UUID(1, 2)));
        assertThatThrownBy(new DeletionVector("p", "s3://lake/dv.bin", 1, 34, 2)::storagePath)
                .hasMessageContaining("shallow clone");
    }

    private static DataFile file(String path, String statistics) {
        return DataFile.fromJson(Json.object().put("path", path).put("stats", statistics));
    }
}

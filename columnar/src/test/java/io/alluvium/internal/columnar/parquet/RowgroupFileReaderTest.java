package io.alluvium.internal.columnar.parquet;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.TypeConflictException;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RowgroupFileReaderTest {
    private static final StructType POINT = StructType.of(nullable("x", INTEGER), nullable("y", INTEGER));
    private static final StructVector SHAPES = Rows.of(
            StructType.of(
                    nullable("id", INTEGER), nullable("centre", POINT), nullable("path", new ArrayType(POINT, true))),
            asList(1, asList(2, 3), asList(asList(4, 5), null)),
            asList(6, null, null));

    @AutoClose
    private final TestFiles files = new TestFiles();

    RowgroupFileReaderTest() throws IOException {}

    @Test
    void fieldsAreMatchedByNameWidenedOrNull() throws IOException {
        StructType newPoint = StructType.of(nullable("Y", LONG), nullable("z", STRING));
        StructType wanted = StructType.of(
                nullable("PATH", new ArrayType(newPoint, true)), nullable("added", STRING), nullable("id", LONG));

        assertThat(readShapes(wanted))
                .containsExactly(asList(asList(asList(5L, null), null), null, 1L), asList(null, null, 6L));
    }

    @Test
    void aStructWithNoWantedFieldInTheFileIsStillNullOrNot() throws IOException {
        StructType wanted = StructType.of(nullable("centre", StructType.of(nullable("z", LONG))));

        assertThat(readShapes(wanted)).containsExactly(List.of(asList((Object) null)), asList((Object) null));
    }

    @Test
    void rowsAreCountedEvenIfNoColumnIsRead() throws IOException {
        assertThat(readShapes(StructType.of())).hasSize(2);
    }

    @Test
    void aColumnOfAnotherTypeIsRefusedByName() {
        assertThatThrownBy(() -> readShapes(StructType.of(nullable("id", STRING))))
                .isInstanceOf(TypeConflictException.class)
                .hasMessageContaining("Field id is integer");
    }

    @Test
    void aBatchStaysSmallWhenOneHugeValueRepeats() throws IOException {
        StructVector rows = TestFiles.column(STRING, Collections.nCopies(40, "x".repeat(1 << 20)).stream());

        try (RowgroupFileReader file = files.write(rows).open()) {
            assertThat(file.read(0, rows.schema()).next().size()).isBetween(1, 4);
        }
    }

    @Test
    void aTruncatedFileIsRefusedAsSuch() throws IOException {
        Path path = files.write(SHAPES).path();
        Files.write(path, Arrays.copyOf(Files.readAllBytes(path), 100));

        assertThatThrownBy(() -> TestFiles.read(path))
                .isInstanceOf(DamagedFileException.class)
                .hasMessageContaining("cut short");
    }

    @Test
    void aChangedValueFailsItsPagesChecksum() throws IOException {
        TestFiles.Written written = files.write(TestFiles.column(LONG, Stream.of(1L)), WriteOptions.NONE, 1);
        byte[] bytes = Files.readAllBytes(written.path());
        try (RowgroupFileReader file = written.open()) {
            bytes[Footer.MAGIC.length + (int) file.rowgroupBytes(0) - 1] ^= 1;
        }
        Files.write(written.path(), bytes);

        assertThatThrownBy(() -> TestFiles.read(written.path()))
                .isInstanceOf(DamagedFileException.class)
                .hasMessageContaining("a page of column c fails its checksum");
    }

    @Test
    void damageAnywhereGivesRowsOrAMessageAndNeverACrash() throws IOException {
        Random random = new Random(9);
        Path ours =
                files.write(RandomRows.rows(random, RandomRows.ALL_TYPES, 50)).path();
        Path path = StockWriter.rewrite(ours, files.newPath(), options -> options.withPageWriteChecksumEnabled(false));
        List<byte[]> originals = List.of(Files.readAllBytes(ours), Files.readAllBytes(path));
        int refused = 0;
        for (int attempt = 0; attempt < 1000; attempt++) {
            byte[] bytes = originals.get(attempt % 2).clone();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            Files.write(path, bytes);
            try {
                TestFiles.read(path);
            } catch (AlluviumException e) {
                refused++;
            }
        }

        assertThat(refused).isGreaterThan(200);
    }

    private List<List<Object>> readShapes(StructType wanted) throws IOException {
        try (RowgroupFileReader file = files.write(SHAPES).open()) {
            return TestFiles.read(file, wanted);
        }
    }
}

package io.alluvium.internal.deltalog.features;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP_NTZ;
import static io.alluvium.internal.table.testing.Tables.IDS;
import static io.alluvium.internal.table.testing.Tables.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.deltalog.Protocol;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FeaturesTest {
    private static final StructType LOCAL_TIME = StructType.of(nullable("at", new ArrayType(TIMESTAMP_NTZ, true)));

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"rowTracking", "inCommitTimestamp", "catalogManaged", "domainMetadata", "fromTheFuture"})
    void aWriterFeatureThatWeLackIsRefusedByNameAndTheTableStaysReadable(String feature) throws IOException {
        Table table = foreign(new Protocol(1, 7, Set.of(), Set.of(feature)), "{}", Map.of());

        assertThat(table.snapshot().schema()).isEqualTo(IDS);
        assertThatThrownBy(() -> Tables.append(table, ids(0, 1))).hasMessageContaining("Cannot write to", feature);
    }

    @Test
    void aFeatureThatAnOldVersionOnlyImpliesIsAcceptedWhileUnused() throws IOException {
        Table table = foreign(new Protocol(2, 6, Set.of(), Set.of()), "{}", Map.of());

        assertThat(Tables.append(table, ids(0, 1)).version()).isEqualTo(1);
    }

    @Test
    void aGeneratedColumnIsRefused() throws IOException {
        Table table =
                foreign(new Protocol(1, 4, Set.of(), Set.of()), "{\"delta.generationExpression\":\"1\"}", Map.of());

        assertThatThrownBy(() -> Tables.append(table, ids(0, 1))).hasMessageContaining("generatedColumns");
    }

    @Test
    void columnMappingIsRefusedForReadingToo() throws IOException {
        Table table = foreign(new Protocol(2, 5, Set.of(), Set.of()), "{}", Map.of("delta.columnMapping.mode", "name"));

        assertThatThrownBy(table::snapshot).hasMessageContaining("Cannot read", "columnMapping");
    }

    @Test
    void raisingAProtocolAddsNoColumnMappingThatItsReadersDidNotHave() throws IOException {
        Table table = foreign(new Protocol(1, 6, Set.of(), Set.of()), "{}", Map.of());

        Tables.set(table, "delta.enableDeletionVectors=true");

        assertThat(table.snapshot().protocol().readerFeatures()).containsExactly("deletionVectors");
        assertThat(table.snapshot().protocol().writerFeatures())
                .contains("identityColumns")
                .doesNotContain("columnMapping");
        assertThat(Features.forSettings(
                                new Protocol(2, 6, Set.of(), Set.of()),
                                Metadata.create(IDS, List.of(), 0),
                                List.of("deletionVectors"))
                        .readerFeatures())
                .contains("columnMapping");
    }

    @Test
    void aTableIsUsableOnceItsFeatureIsDroppedThoughItsEarlierVersionsAreNot() throws IOException {
        Table table = foreign(new Protocol(3, 7, Set.of("v2Checkpoint"), Set.of("v2Checkpoint")), "{}", Map.of());
        Files.writeString(
                folder.resolve(DeltaLog.commitPath(1)),
                "{\"protocol\":" + new Protocol(1, 7, Set.of(), Set.of("checkpointProtection")).toJson() + "}");

        assertThat(Tables.append(table, ids(0, 1)).liveRows()).isOne();
        assertThatThrownBy(() -> table.snapshot(0))
                .hasMessageContainingAll("version 0", "v2Checkpoint", "Choose a version");
        assertThat(table.snapshot(1).liveRows()).isZero();
    }

    @Test
    void onlyASettingRaisesAnExistingTablesProtocol() {
        Table table = Tables.create(folder.resolve("old"), IDS);

        assertThatThrownBy(() -> table.commit(snapshot -> Commit.of("ALTER").mergeSchema(LOCAL_TIME)))
                .hasMessageContaining("column at", "delta.feature.timestampNtz=supported");
        Tables.set(table, "delta.feature.timestampNtz=supported");
        TableSnapshot grown = table.commit(snapshot -> Commit.of("ALTER").mergeSchema(LOCAL_TIME))
                .snapshot();

        assertThat(grown.properties()).isEmpty();
        assertThat(grown.protocol())
                .isEqualTo(
                        new Protocol(3, 7, Set.of("timestampNtz"), Set.of("appendOnly", "invariants", "timestampNtz")))
                .isEqualTo(Tables.create(folder.resolve("new"), LOCAL_TIME)
                        .snapshot()
                        .protocol());
    }

    @ParameterizedTest
    @CsvSource({
        "delta.constraints.positive=id > 0, 1, 3",
        "delta.enableChangeDataFeed=true, 1, 4",
        "delta.enableDeletionVectors=true, 3, 7"
    })
    void aSettingRaisesTheProtocolNoFurtherThanItMust(String setting, int reader, int writer) {
        Table table = Tables.create(folder, IDS);

        Tables.set(table, setting);

        assertThat(table.snapshot().protocol())
                .extracting(Protocol::readerVersion, Protocol::writerVersion)
                .containsExactly(reader, writer);
    }

    @Test
    void growingASchemaKeepsAnotherEnginesColumnComments() throws IOException {
        Table table = foreign(Protocol.PLAIN, "{\"comment\":\"the key\"}", Map.of());

        table.commit(snapshot -> Commit.of("ALTER").mergeSchema(StructType.of(nullable("more", STRING))));

        assertThat(KernelReader.snapshot(folder).getSchema().at(0).getMetadata().getString("comment"))
                .isEqualTo("the key");
    }

    @Test
    void aColumnWidensOnlyWithTheFeatureAndOldFilesReadAsTheNewType() {
        StructType narrow = StructType.of(nullable("id", INTEGER));
        Table table = Tables.create(folder, narrow);
        Tables.append(table, Rows.of(narrow, List.of(1)));

        assertThatThrownBy(() -> Tables.append(table, ids(1L << 40, (1L << 40) + 1)))
                .hasMessageContaining("delta.enableTypeWidening=true");
        Tables.set(table, "delta.enableTypeWidening=true");
        Tables.append(table, ids(1L << 40, (1L << 40) + 1));

        assertThat(Tables.readIds(table)).containsExactly(1L, 1L << 40);
        assertThat(KernelReader.read(folder)).containsExactlyInAnyOrder(List.of(1L), List.of(1L << 40));
        assertThat(KernelReader.snapshot(folder).getSchema().at(0).getTypeChanges())
                .hasSize(1);
    }

    private Table foreign(Protocol protocol, String columnMetadata, Map<String, String> properties) throws IOException {
        ObjectNode metadata =
                Metadata.create(IDS, List.of(), 0).withProperties(properties).toJson();
        metadata.put("schemaString", metadata.get("schemaString").asText().replace("{}", columnMetadata));
        Files.createDirectories(folder.resolve(DeltaLog.FOLDER));
        Files.writeString(
                folder.resolve(DeltaLog.commitPath(0)),
                "{\"protocol\":" + protocol.toJson() + "}\n{\"metaData\":" + metadata + "}\n");
        return Table.open(TableLocation.of(folder));
    }
}

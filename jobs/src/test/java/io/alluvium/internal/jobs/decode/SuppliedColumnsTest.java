package io.alluvium.internal.jobs.decode;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuppliedColumnsTest {
    private static final DecoderSettings AVRO = DecoderSettings.of(MessageFormats.AVRO);
    private static final String CITY = "{'name':'city','type':'string'}";
    private static final String ZIP = "{'name':'zip','type':['null','string']}";
    private static final StructType STORED = StructType.of(
            Field.nullable("id", LONG),
            Field.nullable("home", StructType.of(Field.nullable("city", STRING), Field.nullable("zip", STRING))));

    private final TableSnapshot table;

    SuppliedColumnsTest(@TempDir Path folder) {
        Table keyed = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(STORED).withPrimaryKey(new PrimaryKey(List.of("id"), null)));
        table = KeyedTables.upsert(keyed, new KeyedMerger(), Rows.of(STORED, List.of(1L, List.of("Rome", "00100"))));
    }

    @Test
    void aSchemaThatLacksAFieldOfAStoredStructIsRefusedUntilItsColumnIsNamed() {
        DecoderSettings narrow = AVRO.withSchema(withHome(CITY).toString());
        SuppliedColumns named = supplied(narrow.withColumns(List.of("id", "home")));

        assertThat(supplied(narrow).dependOnSchema()).isTrue();
        assertThatThrownBy(() -> supplied(narrow).checkSchema(Sample.EMPTY, "t"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("The schema of topic t lacks home.zip of")
                .hasMessageEndingWith("--columns id,home");
        named.checkOptions(table.schema());
        assertThat(named.dependOnSchema()).isFalse();
    }

    @Test
    void aWritersSchemaCountsThoughItsMessagesHaveOnlyNullsThere() {
        Schema whole = withHome(CITY, ZIP);

        assertThat(supplied(AVRO).checkSchema(sample(whole, "Oslo", null), "t")).isTrue();
        assertThatThrownBy(() -> supplied(AVRO).checkSchema(sample(withHome(CITY), "Oslo"), "t"))
                .hasMessageContaining("lacks home.zip");
    }

    @Test
    void aFieldMayComeUnderANewNameThatKnowsTheOldOne() {
        Schema renamed = withHome(CITY, "{'name':'code','type':'string','aliases':['zip']}");

        assertThat(supplied(AVRO).checkSchema(sample(renamed, "Oslo", "0150"), "t"))
                .isTrue();
    }

    @Test
    void withoutAMessageOrADeclaredSchemaNothingIsKnownYet() {
        assertThat(supplied(AVRO).checkSchema(Sample.EMPTY, "t")).isFalse();
    }

    @Test
    void inJsonAnAbsentFieldMeansNull() {
        assertThat(supplied(DecoderSettings.of(MessageFormats.JSON)).dependOnSchema())
                .isFalse();
    }

    private SuppliedColumns supplied(DecoderSettings settings) {
        return new SuppliedColumns(new Decoding(settings, null, false), table);
    }

    private static Schema withHome(String... fields) {
        return schema("id:long", "home:{'type':'record','name':'Home','fields':" + List.of(fields) + "}");
    }

    /** One message, a container that brings its schema. */
    private static Sample sample(Schema schema, Object... home) {
        Object row = AvroData.record(
                schema, 1L, AvroData.record(schema.getField("home").schema(), home));
        return new Sample(List.of(new ConsumerRecord<>(
                "t", 0, 0, null, ByteBuffer.wrap(AvroData.container(schema, "null", List.of(row))))));
    }
}

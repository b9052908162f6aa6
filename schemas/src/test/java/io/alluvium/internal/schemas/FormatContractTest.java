package io.alluvium.internal.schemas;

import static io.alluvium.internal.schemas.testing.Decoding.keyed;
import static io.alluvium.internal.schemas.testing.Decoding.message;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.SchemaId;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** What the rest of Alluvium relies on, for every format that is listed. */
@ParameterizedClass
@FieldSource("io.alluvium.internal.schemas.MessageFormats#ALL")
class FormatContractTest {
    private static final String COLUMNS = "id long, name string";
    private static final List<String> KEY = List.of("id");

    @AutoClose
    private static final LocalRegistry REGISTRY = LocalRegistry.start();

    private final MessageFormat format;
    private final FormatExample example;
    private final DecoderSettings undeclared;
    private final DecoderSettings declared;
    private final DecoderSettings registered;

    FormatContractTest(MessageFormat format) {
        this.format = format;
        example = FormatExample.of(format);
        undeclared = DecoderSettings.of(format).withPrimaryKey(format.holdsChanges() ? KEY : List.of());
        declared = undeclared.withSchema(example.declared());
        registered = undeclared.withRegistry(REGISTRY.settings());
    }

    @Test
    void itIsFoundByItsNameAndTravelsToFlinksTasks() {
        assertThat(format.toString()).matches("[a-z]+(-[a-z]+)*");
        assertThat(MessageFormats.parse(
                        format.toString().toUpperCase(Locale.ROOT).replace('-', '_')))
                .isSameAs(format);
        assertThatThrownBy(() -> MessageFormats.parse("morse"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(format.toString());
        assertThat(SerializationUtils.roundtrip(declared)).isEqualTo(declared);
    }

    @Test
    void itsDeclarationDescribesTheRow() {
        Declaration row = declared.declaration();

        assertThat(row.fields()).map(field -> field.names().get(0)).containsExactly("id", "name");
        assertThat(row.field("ID").scalar().carrier()).isEqualTo(PrimitiveType.LONG);
        assertThat(row.field("absent")).isSameAs(Declaration.NONE);
        assertThat(MessageDecoder.declaredSchema(declared)).hasToString("struct<" + COLUMNS + ">");
        assertThatThrownBy(() -> format.declaration("{ no schema"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("--schema");
    }

    @Test
    void aMessageFillsTheTablesColumnsAndAddsItsOwn() {
        Decoding.of(declared, table("other:int", "name:string"))
                .accept(example.value())
                .hasColumns("other integer, name string, id long")
                .hasRows(row(null, "seven", 7L));
    }

    @Test
    void fieldsThatAreLeftOutGetNoColumn() {
        Decoding.of(declared.withColumns(KEY), null)
                .accept(example.value())
                .hasColumns("id long")
                .hasRows(row(7L));
    }

    @Test
    void withoutEvolutionANewFieldIsRefusedAndLeavesNothing() {
        Decoding decoding = Decoding.of(registered.withEvolution(false), table("id:long"));

        assertThatThrownBy(
                        () -> decoding.decoder().decode(message(framed(format, example.registered(), example.value()))))
                .hasMessageContainingAll("name", "--evolution");
        decoding.hasColumns("id long").hasRows();
    }

    @Test
    void itNeedsASchemaJustIfItSaysSo() {
        StructType sampled = SampleSchema.of(undeclared, List.of(message(example.value())));

        assertThat(sampled).hasToString(format.needsSchema() ? "struct<>" : "struct<" + COLUMNS + ">");
    }

    @Test
    void aSampleOfRegisteredMessagesGivesTheColumnsWhateverItsBadOnesHold() {
        byte[] framed = framed(format, example.registered(), example.value());
        StructType sampled = SampleSchema.of(registered, List.of(message(new byte[] {-1, -1}), message(framed)));

        Decoding.of(registered, sampled).hasColumns(COLUMNS).accept(framed).hasRows(row(7L, "seven"));
    }

    @Test
    void aTombstoneDeletesARegisteredKeyOfAnyEncodingAndIsNoRowWithoutAKey() {
        for (MessageFormat keys : MessageFormats.ALL) {
            FormatExample.Key key = FormatExample.of(keys).key();
            Message tombstone = keyed(framed(keys, key.schema(), key.value()), null);

            Decoding.of(registered.withPrimaryKey(KEY), table("id:long", "name:string"))
                    .accept(tombstone)
                    .hasChanges("-[7, null]");
            Decoding.of(registered.withPrimaryKey(List.of()), table("id:long"))
                    .accept(tombstone)
                    .hasRows();
        }
    }

    @Test
    void aFormatOfAnotherEncodingNamesTheOneThatReadsItsMessages() {
        byte[] framed = framed(format, example.registered(), example.value());
        MessageFormat plain = MessageFormats.plain(format);

        MessageFormats.ALL.stream()
                .filter(other -> !other.encoding().equals(format.encoding()))
                .forEach(other -> Decoding.of(DecoderSettings.of(other).withRegistry(REGISTRY.settings()), null)
                        .refuse(framed, "Give --format " + plain + "."));
        assertThat(Decoding.of(DecoderSettings.of(plain).withRegistry(REGISTRY.settings()), null)
                        .accept(framed)
                        .rows())
                .hasSize(1);
    }

    @Test
    void anEnvelopeIsRecognisedInTheColumnsThatItsPlainFormatFinds() {
        MessageFormat plain = MessageFormats.plain(format);
        StructType columns = SampleSchema.of(
                DecoderSettings.of(plain).withRegistry(REGISTRY.settings()),
                List.of(message(framed(format, example.registered(), example.value()))));

        assertThat(MessageFormats.hint(plain, columns)
                        .map(hint -> hint.remedies().toString().contains("--format " + format)))
                .isEqualTo(plain.equals(format) ? Optional.empty() : Optional.of(true));
    }

    @Test
    void aDamagedMessageIsARowOrBadAndNeverHarmsItsNeighbours() {
        Random random = new Random(7);
        for (int round = 0; round < 300; round++) {
            byte[] damaged = Arrays.copyOf(
                    example.value(),
                    round % 2 == 0 ? example.value().length : 1 + random.nextInt(example.value().length));
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            Decoding decoding = Decoding.of(declared, null).accept(example.value());

            Throwable failure = catchThrowable(() -> decoding.decoder().decode(message(damaged)));

            if (failure != null) {
                assertThat(failure).isInstanceOf(BadMessageException.class);
                decoding.hasColumns(COLUMNS).hasRows(row(7L, "seven"));
            }
            List<List<Object>> rows = decoding.accept(example.value()).rows();
            assertThat(rows.get(rows.size() - 1)).startsWith(7L, "seven");
        }
    }

    private static byte[] framed(MessageFormat format, String schema, byte[] value) {
        SchemaId id = RegistryClient.of(REGISTRY.settings()).register("subject", format.encoding(), schema);
        return format.framing(id, schema).apply(value);
    }
}

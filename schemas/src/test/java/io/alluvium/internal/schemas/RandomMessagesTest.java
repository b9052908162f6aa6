package io.alluvium.internal.schemas;

import static io.alluvium.internal.schemas.testing.Decoding.AVRO;
import static io.alluvium.internal.schemas.testing.Decoding.JSON;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.primitives.Bytes;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.RandomAvro.Generator;
import io.alluvium.internal.schemas.RandomAvro.Value;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.testing.AvroData;
import io.alluvium.internal.schemas.testing.Decoding;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class RandomMessagesTest {
    private static final ObjectMapper JACKSON = new ObjectMapper();

    @Property(tries = 150, seed = "11", shrinking = ShrinkingMode.OFF)
    void recordsFromAvrosOwnEncoderComeBackEqualThroughStockParquet(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Generator type = new RandomAvro(random).record(0);
        List<Value> values = Stream.generate(type.values()).limit(30).toList();
        Decoding decoding = Decoding.avro(type.schema());

        values.forEach(value -> decoding.accept(AvroData.encode(type.schema(), value.avro(), random.nextBoolean())));

        assertThat(throughParquet(decoding.decoder().rows()))
                .isEqualTo(values.stream().map(Value::column).toList());
    }

    @Property(tries = 150, seed = "12", shrinking = ShrinkingMode.OFF)
    void theSameRecordsAsJsonGiveTheSameRows(@ForAll long seed) throws IOException {
        Generator type = new RandomAvro(new Random(seed)).record(0);
        List<Value> values = Stream.generate(type.values()).limit(30).toList();
        Decoding decoding = Decoding.of(JSON.withSchema(type.schema().toString()), null);

        for (Value value : values) {
            decoding.accept(JACKSON.writeValueAsBytes(value.json()));
        }

        assertThat(decoding.rows()).isEqualTo(values.stream().map(Value::column).toList());
    }

    @Property(tries = 100, seed = "13", shrinking = ShrinkingMode.OFF)
    void skippedColumnsLeaveTheOthersIntact(@ForAll long seed) {
        Random random = new Random(seed);
        Generator type = new RandomAvro(random).record(0);
        int kept = random.nextInt(type.schema().getFields().size());
        Value value = type.values().get();

        Decoding.of(
                        AVRO.withSchema(type.schema().toString())
                                .withColumns(List.of(
                                        type.schema().getFields().get(kept).name())),
                        null)
                .accept(AvroData.encode(type.schema(), value.avro(), random.nextBoolean()))
                .hasRows(((List<?>) value.column()).subList(kept, kept + 1));
    }

    @Property(tries = 150, seed = "14", shrinking = ShrinkingMode.OFF)
    void mutatedAvroGivesRowsOrIsBadAndSparesItsNeighbours(@ForAll long seed) {
        Random random = new Random(seed);
        Generator type = new RandomAvro(random).record(0);
        Object datum = type.values().get().avro();
        String codec =
                List.of("null", "deflate", "snappy", "zstandard", "xz", "bzip2").get(random.nextInt(6));
        byte[] good = random.nextInt(3) == 0
                ? AvroData.container(type.schema(), codec, List.of(datum, datum))
                : AvroData.encode(type.schema(), datum);

        if (good.length > 0) {
            survivesMutations(Decoding.avro(type.schema()), good, random);
        }
    }

    @Property(tries = 300, seed = "16", shrinking = ShrinkingMode.OFF)
    void avroReadTogetherGivesTheRowsOfReadingItOneByOneOrNone(@ForAll long seed) {
        Random random = new Random(seed);
        Generator type = new RandomAvro(random).record(0);
        Supplier<byte[]> good =
                () -> AvroData.encode(type.schema(), type.values().get().avro(), random.nextBoolean());
        byte[] first = good.get();
        Assume.that(first.length > 0);
        Decoding together = Decoding.avro(type.schema()).accept(first);
        Decoding alone = Decoding.avro(type.schema()).accept(first);

        for (int group = 0; group < 12; group++) {
            List<byte[]> values = Stream.generate(good)
                    .limit(1 + random.nextInt(group == 0 ? 150 : 9))
                    .collect(toCollection(ArrayList::new));
            boolean damaged = group % 4 != 0;
            if (damaged) {
                int victim = random.nextInt(values.size());
                values.set(victim, mutate(values.get(victim), random));
            }
            boolean taken = together.decoder().decodeAll(index -> Decoding.message(values.get(index)), values.size());

            boolean mayBeSingleObject =
                    values.stream().anyMatch(value -> value.length > 1 && value[0] == (byte) 0xc3 && value[1] == 1);
            assertThat(taken || damaged || mayBeSingleObject).isTrue();
            if (taken) {
                values.forEach(alone::accept);
            }
            Decoding.assertWhole(together.decoder().rows());
            assertThat(together.rows()).isEqualTo(alone.rows());
        }
    }

    @Test
    void aCharacterThatTwoMessagesShareIsNoText() {
        Decoding decoding = Decoding.avro(AvroData.schema("s:string")).accept(new byte[] {0});
        List<byte[]> halves = List.of(new byte[] {2, (byte) 0xc3}, new byte[] {2, (byte) 0xa9});

        assertThat(decoding.decoder().decodeAll(index -> Decoding.message(halves.get(index)), 2))
                .isFalse();
    }

    @Property(tries = 150, seed = "15", shrinking = ShrinkingMode.OFF)
    void mutatedJsonGivesRowsOrIsBadAndSparesItsNeighbours(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Generator type = new RandomAvro(random).record(0);
        String json = JACKSON.writeValueAsString(type.values().get().json());
        DecoderSettings settings = JSON;
        String text = "{\"id\":1,\"rest\":" + json.replaceAll("([{,])\"\":", "$1\"unnamed\":") + "}";
        if (random.nextBoolean()) {
            settings = JSON.withSchema(type.schema().toString());
            text = json;
        } else if (random.nextBoolean()) {
            settings = DecoderSettings.of(MessageFormats.parse("debezium-json")).withPrimaryKey(List.of("id"));
            text = "{\"schema\":null,\"payload\":{\"before\":{\"id\":2},\"after\":" + text + ",\"op\":\"u\"}}";
        }

        survivesMutations(Decoding.of(settings, null), text.getBytes(StandardCharsets.UTF_8), random);
    }

    private static void survivesMutations(Decoding decoding, byte[] good, Random random) {
        MessageDecoder decoder = decoding.accept(good).decoder();
        for (int attempt = 0; attempt < 40; attempt++) {
            List<List<Object>> before = decoding.rows();
            try {
                int added = decoder.decode(Decoding.message(mutate(good, random)));
                assertThat(decoder.rows().size()).isEqualTo(before.size() + added);
                decoder.rows().truncate(before.size());
            } catch (BadMessageException e) {
                assertThat(e.problem().cause().toString()).isNotBlank().doesNotContain("\n");
                assertThat(decoding.rows()).isEqualTo(before);
            }
            Decoding.assertWhole(decoder.rows());
            assertThat(decoder.rows().retainedBytes()).isLessThan(32 << 20);
        }
    }

    static byte[] mutate(byte[] good, Random random) {
        List<Byte> bytes = new ArrayList<>(Bytes.asList(good));
        int at = random.nextInt(good.length);
        switch (random.nextInt(6)) {
            case 0 -> bytes.subList(at, bytes.size()).clear();
            case 1 -> bytes.remove(at);
            case 2 -> bytes.add(at, good[random.nextInt(good.length)]);
            case 3 -> bytes.addAll(at, Arrays.asList((byte) 0xfe, (byte) 0xff, (byte) 0xff, (byte) 0xff, (byte) 0x07));
            case 4 -> bytes.set(at, (byte) (good[at] ^ (1 << random.nextInt(8))));
            default -> bytes.set(at, (byte) random.nextInt());
        }
        return Bytes.toArray(bytes);
    }

    private static List<List<Object>> throughParquet(StructVector rows) throws IOException {
        Path folder = Files.createTempDirectory("schemas");
        Path file = folder.resolve("rows.parquet");
        try (RowgroupFileWriter writer =
                new RowgroupFileWriter(Files.newOutputStream(file), rows.schema(), WriteOptions.COLUMNSTORE)) {
            writer.write(rows, 0, rows.size());
            writer.finish();
            return StockReader.read(file);
        } finally {
            Files.deleteIfExists(file);
            Files.delete(folder);
        }
    }
}

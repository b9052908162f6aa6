package io.alluvium.internal.it.readers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonMap;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.it.harness.AvroMessages;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Spark;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Avro's own library encodes, a real job ingests, and Spark reads. */
class EveryTypeIT {
    private static final int ROWS = 2_500;
    private static final Schema ITEM = parse("""
            {'type':'record','name':'Item','fields':[{'name':'sku','type':['null','string']},
              {'name':'sizes','type':{'type':'map','values':{'type':'array','items':['null','int']}}}]}""");
    private static final Schema COLOR = parse("{'type':'enum','name':'Color','symbols':['RED','GREEN']}");
    private static final Schema PAIR = parse("{'type':'fixed','name':'Pair','size':2}");

    /** A value as Avro takes it, and as Spark must return it. */
    private record Sample(Object sent, Object read) {}

    private record Column(String avroType, Function<Random, Sample> samples) {}

    private static final List<Column> COLUMNS = List.of(
            plain("'boolean'", true, false),
            plain("'int'", 0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE),
            plain("'long'", 0L, Long.MIN_VALUE, Long.MAX_VALUE, 9007199254740993L),
            plain("'float'", 0.1f, -0.0f, Float.NaN, Float.MIN_VALUE, Float.NEGATIVE_INFINITY),
            plain("'double'", 0.1, -0.0, 0.0, Double.NaN, Double.MAX_VALUE, Double.POSITIVE_INFINITY),
            plain("'string'", "", " ", "\0", "größe", "😀\uFFFD", "x".repeat(5000)),
            plain("'bytes'", ByteBuffer.allocate(0), ByteBuffer.wrap(new byte[] {0, -1, -128})),
            plain(logical("string", "uuid"), "123e4567-e89b-12d3-a456-426614174000"),
            // Values that never repeat, and ones that lie close together, get other encodings than a dictionary.
            new Column("'long'", random -> same(random.nextLong())),
            new Column("'int'", random -> same(random.nextInt(5000) - 100)),
            new Column("'long'", random -> same(Long.MAX_VALUE - random.nextInt(5000))),
            new Column("'double'", random -> same(random.nextGaussian())),
            new Column("'string'", random -> same("é" + random.nextLong())),
            mapped(COLOR.toString(), name -> new GenericData.EnumSymbol(COLOR, name), "RED", "GREEN"),
            mapped(
                    PAIR.toString(),
                    bytes -> new GenericData.Fixed(PAIR, bytes.array()),
                    ByteBuffer.wrap("ab".getBytes(UTF_8))),
            mapped(
                    logical("int", "date"),
                    day -> (int) day.toEpochDay(),
                    LocalDate.of(1, 1, 1),
                    LocalDate.of(1582, 10, 10),
                    LocalDate.of(9999, 12, 31)),
            mapped(
                    logical("long", "timestamp-millis"),
                    Instant::toEpochMilli,
                    Instant.parse("1969-12-31T23:59:59.999Z"),
                    Instant.parse("2024-02-29T10:00:00.001Z")),
            mapped(
                    logical("long", "timestamp-micros"),
                    EveryTypeIT::micros,
                    Instant.parse("0001-01-01T00:00:00.000001Z"),
                    Instant.parse("9999-12-31T23:59:59.999999Z")),
            mapped(
                    logical("long", "local-timestamp-micros"),
                    time -> micros(time.toInstant(ZoneOffset.UTC)),
                    LocalDateTime.parse("2024-03-31T02:30:00.000900")),
            decimal(9, "0.00", "-9999999.99", "9999999.99"),
            decimal(18, "-0.01", "9999999999999999.99"),
            decimal(38, "-0.01", "1.28", "-" + "9".repeat(36) + ".99", "9".repeat(36) + ".99"),
            plain("{'type':'array','items':['null','string']}", List.of(), asList("a", null, ""), asList((Object)
                    null)),
            plain("{'type':'array','items':{'type':'array','items':'long'}}", List.of(List.of(), List.of(1L, 2L))),
            plain(
                    "{'type':'map','values':['null','double']}",
                    Map.of(),
                    singletonMap("", null),
                    Map.of("a", 1.0, "b", 2.0)),
            mapped(
                    "{'type':'array','items':" + ITEM + "}",
                    (List<List<Object>> items) -> items.stream()
                            .map(item -> AvroMessages.record(ITEM, item.toArray()))
                            .toList(),
                    List.of(),
                    List.of(asList(null, Map.of()), asList("a", Map.of("k", asList(1, null), "none", List.of())))),
            mapped(
                    "'Item'",
                    (List<Object> item) -> AvroMessages.record(ITEM, item.toArray()),
                    asList(null, Map.of()),
                    asList("b", Map.of("k", List.of(7)))));

    @Test
    void sparkReadsBackEveryValueFromDeltaFilesAndCompressedRowgroups(@TempDir Path folder) throws IOException {
        Schema schema = parse(IntStream.range(0, COLUMNS.size())
                .mapToObj(index -> ",{'name':'c" + index + "','type':['null'," + COLUMNS.get(index).avroType + "]}")
                .collect(joining("", "{'type':'record','name':'Row','fields':[{'name':'id','type':'long'}", "]}")));
        Random random = new Random(1);
        List<Object> expected = new ArrayList<>();
        String topic = Kafka.topic(1);
        Kafka.send(topic, 0, ROWS, id -> {
            List<Sample> row = Stream.concat(
                            Stream.of(same(id)),
                            COLUMNS.stream()
                                    .map(column -> random.nextInt(8) == 0 ? same(null) : column.samples.apply(random)))
                    .toList();
            expected.add(row.stream().map(Sample::read).toList());
            return AvroMessages.bare(
                    AvroMessages.record(schema, row.stream().map(Sample::sent).toArray()));
        });
        Path table = folder.resolve("table");

        Cli.run(
                        List.of("ingest", "--brokers", Kafka.brokers(), "--topic", topic, "--table", table),
                        List.of("--schema", Files.writeString(folder.resolve("row.avsc"), schema.toString())),
                        List.of("--set", "rowgroup.max-rows=2000", "--set", "rowgroup.bulk-min-rows=1000"),
                        List.of("--until-latest", "--commit-interval", "1h", "--on-bad-record", "fail"))
                .succeeded();

        assertThat(Cli.run("rowgroups", table, "--json").column("state")).containsExactly("COMPRESSED", "OPEN");
        assertThat(Spark.sql("SELECT * FROM " + Spark.table(table) + " ORDER BY id"))
                .map(Rows::comparable)
                .containsExactlyElementsOf(expected);
    }

    private static Sample same(Object value) {
        return new Sample(value, value);
    }

    private static Column plain(String avroType, Object... values) {
        return mapped(avroType, value -> value, values);
    }

    @SafeVarargs
    private static <T> Column mapped(String avroType, Function<T, Object> toAvro, T... values) {
        return new Column(avroType, random -> {
            T value = values[random.nextInt(values.length)];
            return new Sample(toAvro.apply(value), value);
        });
    }

    private static Column decimal(int precision, String... values) {
        return mapped(
                "{'type':'bytes','logicalType':'decimal','scale':2,'precision':" + precision + "}",
                value -> ByteBuffer.wrap(value.unscaledValue().toByteArray()),
                Stream.of(values).map(BigDecimal::new).toArray(BigDecimal[]::new));
    }

    private static String logical(String type, String name) {
        return "{'type':'" + type + "','logicalType':'" + name + "'}";
    }

    private static long micros(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }

    private static Schema parse(String schema) {
        return new Schema.Parser().parse(schema.replace('\'', '"'));
    }
}

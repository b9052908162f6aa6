package io.alluvium.internal.schemas;

import io.alluvium.internal.schemas.testing.AvroData;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;

/** Random Avro schemas, each with a source of its values. */
final class RandomAvro {
    private final Random random;
    private int names;

    /** One value: as Avro's writer takes it, as Jackson's does, and as its column should hold it. */
    record Value(Object avro, Object json, Object column) {
        static Value of(Object same) {
            return new Value(same, same, same);
        }
    }

    record Generator(Schema schema, Supplier<Value> values) {}

    RandomAvro(Random random) {
        this.random = random;
    }

    Generator record(int depth) {
        List<Generator> types = IntStream.rangeClosed(0, random.nextInt(depth == 0 ? 10 : 4))
                .mapToObj(field -> any(depth + 1))
                .toList();
        List<Schema.Field> fields = types.stream()
                .map(type -> new Schema.Field("f" + names++, type.schema()))
                .toList();
        Schema schema = Schema.createRecord("R" + names++, null, "test", false, fields);
        return new Generator(schema, () -> {
            List<Value> values = types.stream().map(type -> type.values().get()).toList();
            List<Integer> order =
                    new ArrayList<>(IntStream.range(0, values.size()).boxed().toList());
            if (random.nextInt(4) == 0) {
                Collections.shuffle(order, random);
            }
            Map<String, Object> json = new LinkedHashMap<>();
            order.stream()
                    .filter(field -> values.get(field).json() != null || random.nextBoolean())
                    .forEach(field ->
                            json.put(fields.get(field).name(), values.get(field).json()));
            return new Value(
                    AvroData.record(schema, values.stream().map(Value::avro).toArray()),
                    json,
                    values.stream().map(Value::column).toList());
        });
    }

    private Generator any(int depth) {
        return switch (random.nextInt(depth > 3 ? 2 : 10)) {
            case 1, 2 -> nullable(notUnion(depth));
            case 3 -> branches(depth);
            default -> notUnion(depth);
        };
    }

    private Generator notUnion(int depth) {
        return switch (depth > 3 ? -1 : random.nextInt(8)) {
            case 0 -> record(depth);
            case 1 -> array(any(depth + 1));
            case 2 -> map(any(depth + 1));
            default -> scalar();
        };
    }

    private Generator nullable(Generator type) {
        List<Schema> branches = new ArrayList<>(List.of(type.schema()));
        branches.add(random.nextInt(2), Schema.create(Schema.Type.NULL));
        return new Generator(
                Schema.createUnion(branches),
                () -> random.nextInt(3) == 0 ? Value.of(null) : type.values().get());
    }

    private Generator branches(int depth) {
        List<Generator> types =
                List.of(plain("long", this::number), plain("string", this::text), record(depth), record(depth));
        return new Generator(
                Schema.createUnion(types.stream().map(Generator::schema).toList()), () -> {
                    int branch = random.nextInt(types.size());
                    Value value = types.get(branch).values().get();
                    Object[] columns = new Object[types.size()];
                    columns[branch] = value.column();
                    boolean wrapped = branch > 1 || random.nextBoolean();
                    Object json =
                            wrapped ? Map.of(types.get(branch).schema().getFullName(), value.json()) : value.json();
                    return new Value(value.avro(), json, Arrays.asList(columns));
                });
    }

    private Generator array(Generator item) {
        return new Generator(Schema.createArray(item.schema()), () -> {
            List<Value> items = IntStream.range(0, random.nextInt(5))
                    .mapToObj(index -> item.values().get())
                    .toList();
            return new Value(
                    items.stream().map(Value::avro).toList(),
                    items.stream().map(Value::json).toList(),
                    items.stream().map(Value::column).toList());
        });
    }

    private Generator map(Generator item) {
        return new Generator(Schema.createMap(item.schema()), () -> {
            Map<String, Object> avro = new LinkedHashMap<>();
            Map<String, Object> json = new LinkedHashMap<>();
            Map<String, Object> column = new LinkedHashMap<>();
            for (int entry = random.nextInt(4); entry > 0; entry--) {
                String key = text();
                Value value = item.values().get();
                avro.put(key, value.avro());
                json.put(key, value.json());
                column.put(key, value.column());
            }
            return new Value(avro, json, column);
        });
    }

    private Generator scalar() {
        return switch (random.nextInt(14)) {
            case 0 -> plain("boolean", random::nextBoolean);
            case 1 -> plain("int", () -> random.nextInt() >> random.nextInt(32));
            case 2 -> plain("long", this::number);
            case 3 -> plain("float", () -> Float.intBitsToFloat(random.nextInt()) * 1f);
            case 4 ->
                plain(
                        "double",
                        () -> random.nextBoolean() ? random.nextDouble() : Double.longBitsToDouble(random.nextLong()));
            case 5 -> binary(Schema.create(Schema.Type.BYTES));
            case 6 -> binary(Schema.createFixed("F" + names++, null, null, random.nextInt(20)));
            case 7 -> symbols(Schema.createEnum("E" + names++, null, null, List.of("A", "B", "C")));
            case 8, 9 -> decimal(1 + random.nextInt(38));
            case 10 -> date();
            case 11 -> timestamp(random.nextBoolean(), random.nextBoolean() ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
            case 12 -> uuid(LogicalTypes.uuid().addToSchema(Schema.createFixed("U" + names++, null, null, 16)));
            default -> plain("string", this::text);
        };
    }

    private Generator plain(String name, Supplier<Object> values) {
        return new Generator(AvroData.parse("'" + name + "'"), () -> Value.of(values.get()));
    }

    private Generator binary(Schema schema) {
        boolean fixed = schema.getType() == Schema.Type.FIXED;
        return new Generator(schema, () -> {
            byte[] bytes = new byte[fixed ? schema.getFixedSize() : random.nextInt(20)];
            random.nextBytes(bytes);
            Object avro = fixed ? new GenericData.Fixed(schema, bytes) : ByteBuffer.wrap(bytes);
            return new Value(avro, Base64.getEncoder().encodeToString(bytes), ByteBuffer.wrap(bytes));
        });
    }

    private Generator symbols(Schema schema) {
        return new Generator(schema, () -> {
            String symbol = schema.getEnumSymbols().get(random.nextInt(3));
            return new Value(new GenericData.EnumSymbol(schema, symbol), symbol, symbol);
        });
    }

    private Generator decimal(int precision) {
        LogicalTypes.Decimal type = LogicalTypes.decimal(precision, random.nextInt(precision + 1));
        boolean fixed = random.nextBoolean();
        Schema schema = type.addToSchema(
                fixed
                        ? Schema.createFixed("D" + names++, null, null, 16 + random.nextInt(3))
                        : Schema.create(Schema.Type.BYTES));
        BigInteger most = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        Conversions.DecimalConversion conversion = new Conversions.DecimalConversion();
        return new Generator(schema, () -> {
            BigInteger size = most.min(new BigInteger(random.nextInt(most.bitLength() + 4), random));
            BigDecimal value = new BigDecimal(random.nextBoolean() ? size : size.negate(), type.getScale());
            Object avro = fixed ? conversion.toFixed(value, schema, type) : conversion.toBytes(value, schema, type);
            return new Value(avro, random.nextBoolean() ? value : value.toPlainString(), value);
        });
    }

    private Generator date() {
        return new Generator(AvroData.parse(AvroData.logical("int", "date")), () -> {
            int days = random.nextInt(-700_000, 2_900_000);
            LocalDate date = LocalDate.ofEpochDay(days);
            return new Value(days, random.nextBoolean() ? days : date.toString(), date);
        });
    }

    private Generator timestamp(boolean local, ChronoUnit unit) {
        String name = (local ? "local-" : "") + (unit == ChronoUnit.MILLIS ? "timestamp-millis" : "timestamp-micros");
        return new Generator(AvroData.parse(AvroData.logical("long", name)), () -> {
            long count = random.nextLong() >> (unit == ChronoUnit.MILLIS ? 18 : 8);
            Instant instant = Instant.EPOCH.plus(count, unit);
            LocalDateTime clock = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
            Object text = local ? clock : instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 56)));
            return new Value(count, random.nextBoolean() ? count : text.toString(), local ? clock : instant);
        });
    }

    private Generator uuid(Schema schema) {
        return new Generator(schema, () -> {
            UUID uuid = new UUID(random.nextLong(), random.nextLong());
            Object avro = new Conversions.UUIDConversion().toFixed(uuid, schema, schema.getLogicalType());
            return new Value(avro, uuid.toString(), uuid.toString());
        });
    }

    private long number() {
        return random.nextLong() >> random.nextInt(64);
    }

    private String text() {
        int[] alphabet = (random.nextBoolean() ? "abc xyz" : "a\"\\\n\0{}é€\uFFFD\uD83D\uDE00")
                .codePoints()
                .toArray();
        int[] chosen = random.ints(random.nextInt(24), 0, alphabet.length)
                .map(index -> alphabet[index])
                .toArray();
        return new String(chosen, 0, chosen.length);
    }
}

package io.alluvium.internal.columnar.testing;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Random schemas and rows. Each column draws its own share of nulls and its own spread, to reach every encoding. */
public final class RandomRows {
    /** A nullable column of every primitive type, of every width of decimal, and of every kind of nesting. */
    public static final StructType ALL_TYPES = allTypes();

    private static final List<PrimitiveType> PRIMITIVES = List.of(PrimitiveType.values());
    private static final double[] NULL_SHARES = {0, 0, 0.02, 0.5, 0.98, 1};
    private static final double[] SPECIAL = {0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    private static final int[] CHARACTERS = {'a', 'b', 'z', ' ', 0x7F, 0xE9, 0xD7FF, 0xFFFD, 0x1F600, 0x10FFFF};

    /** Dates and timestamps stay within the years 1600 to 2339, on which all engines' calendars agree. */
    private static final long DAYS = 135_000;

    private RandomRows() {}

    public static StructType schema(Random random) {
        return struct(random, 0);
    }

    public static StructVector rows(Random random, StructType schema, int count) {
        Supplier<Object> rows = values(random, schema, false);
        StructVector batch = new StructVector(schema);
        for (int row = 0; row < count; row++) {
            Values.append(batch, rows.get());
        }
        return batch;
    }

    private static StructType allTypes() {
        List<Field> fields = new ArrayList<>();
        for (PrimitiveType type : PrimitiveType.values()) {
            fields.add(Field.nullable("a_" + type, type));
        }
        for (int precision : List.of(9, 18, 38)) {
            fields.add(Field.nullable("a_decimal_" + precision, new DecimalType(precision, 2)));
        }
        StructType point =
                StructType.of(Field.nullable("x", PrimitiveType.LONG), Field.nullable("label", PrimitiveType.STRING));
        fields.add(Field.nullable("a_struct", point));
        fields.add(Field.nullable("an_array", new ArrayType(point, true)));
        fields.add(Field.nullable(
                "a_map", new MapType(PrimitiveType.STRING, new ArrayType(PrimitiveType.INTEGER, true), true)));
        return new StructType(fields);
    }

    private static StructType struct(Random random, int depth) {
        List<Field> fields = new ArrayList<>();
        for (int index = random.nextInt(depth == 0 ? 6 : 3); index >= 0; index--) {
            fields.add(new Field("f" + index, type(random, depth + 1), random.nextInt(4) > 0));
        }
        return new StructType(fields);
    }

    private static DataType type(Random random, int depth) {
        return switch (random.nextInt(depth > 3 ? 3 : 0, 10)) {
            case 0 -> struct(random, depth);
            case 1 -> new ArrayType(type(random, depth + 1), random.nextBoolean());
            case 2 ->
                new MapType(
                        random.nextBoolean() ? PrimitiveType.STRING : PrimitiveType.INTEGER,
                        type(random, depth + 1),
                        random.nextBoolean());
            case 3 -> {
                int precision = random.nextInt(1, 39);
                yield new DecimalType(precision, random.nextInt(precision + 1));
            }
            case 4 -> PrimitiveType.STRING;
            default -> PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
        };
    }

    private static Supplier<Object> values(Random random, DataType type, boolean nullable) {
        double nullShare = nullable ? NULL_SHARES[random.nextInt(NULL_SHARES.length)] : 0;
        Supplier<Object> present = present(random, type);
        return () -> random.nextDouble() < nullShare ? null : present.get();
    }

    private static Supplier<Object> present(Random random, DataType type) {
        if (type instanceof StructType struct) {
            List<Supplier<Object>> fields = struct.fields().stream()
                    .map(field -> values(random, field.type(), field.nullable()))
                    .toList();
            return () -> fields.stream().map(Supplier::get).toList();
        }
        int shortest = random.nextInt(2);
        if (type instanceof ArrayType array) {
            Supplier<Object> elements = values(random, array.element(), array.containsNull());
            return () ->
                    Stream.generate(elements).limit(random.nextInt(shortest, 4)).toList();
        }
        if (type instanceof MapType map) {
            Supplier<Object> keys = values(random, map.key(), false);
            Supplier<Object> mapped = values(random, map.value(), map.valueContainsNull());
            return () -> {
                Map<Object, Object> entries = new LinkedHashMap<>();
                for (int entry = random.nextInt(shortest, 4); entry > 0; entry--) {
                    entries.put(keys.get(), mapped.get());
                }
                return entries;
            };
        }
        LongSupplier numbers = numbers(random);
        return () -> type instanceof DecimalType decimal
                ? decimal(decimal, numbers.getAsLong())
                : primitive((PrimitiveType) type, numbers.getAsLong());
    }

    private static LongSupplier numbers(Random random) {
        long[] few = random.longs(random.nextInt(1, 20)).toArray();
        long[] last = {few[0]};
        int shift = random.nextInt(Long.SIZE);
        return switch (random.nextInt(6)) {
            case 0 -> () -> few[random.nextInt(few.length)];
            case 1 -> () -> last[0] = random.nextInt(40) == 0 ? few[random.nextInt(few.length)] : last[0];
            case 2 -> () -> last[0] += random.nextInt(5);
            case 3 -> () -> random.nextLong() >> shift;
            case 4 -> () -> (random.nextBoolean() ? Long.MAX_VALUE : Integer.MAX_VALUE) + random.nextInt(-300, 300);
            default -> random::nextLong;
        };
    }

    private static BigDecimal decimal(DecimalType type, long number) {
        BigInteger unscaled = BigInteger.valueOf(number).pow(type.precision() > 18 ? 3 : 1);
        return new BigDecimal(unscaled.remainder(BigInteger.TEN.pow(type.precision())), type.scale());
    }

    private static Object primitive(PrimitiveType type, long number) {
        long micros = number % (DAYS * 86_400_000_000L);
        double real = number % 97 == 0 ? SPECIAL[Math.floorMod(number, SPECIAL.length)] : number / 8.0;
        return switch (type) {
            case BOOLEAN -> (Object) (number % 2 == 0);
            case BYTE -> (byte) number;
            case SHORT -> (short) number;
            case INTEGER -> (int) number;
            case LONG -> number;
            case FLOAT -> (float) real;
            case DOUBLE -> real;
            case STRING -> text(new Random(number));
            case BINARY -> bytes(new Random(number));
            case DATE -> LocalDate.ofEpochDay(number % DAYS);
            case TIMESTAMP -> Values.instant(micros);
            case TIMESTAMP_NTZ -> LocalDateTime.ofInstant(Values.instant(micros), ZoneOffset.UTC);
        };
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        random.ints(length(random), 0, CHARACTERS.length).forEach(index -> text.appendCodePoint(CHARACTERS[index]));
        return text.toString();
    }

    private static byte[] bytes(Random random) {
        byte[] bytes = new byte[length(random)];
        random.nextBytes(bytes);
        return bytes;
    }

    private static int length(Random random) {
        return random.nextInt(random.nextInt(10) == 0 ? 100 : 10);
    }
}

package io.alluvium.internal.it.harness;

import static java.time.temporal.ChronoUnit.MICROS;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The values in Kernel's vectors, as objects. */
final class KernelValues {
    private KernelValues() {}

    static Object get(ColumnVector vector, int row) {
        DataType type = vector.getDataType();
        if (vector.isNullAt(row)) {
            return null;
        }
        if (type instanceof StructType struct) {
            return IntStream.range(0, struct.length())
                    .mapToObj(field -> get(vector.getChild(field), row))
                    .toList();
        }
        if (type instanceof ArrayType) {
            ColumnVector elements = vector.getArray(row).getElements();
            return IntStream.range(0, vector.getArray(row).getSize())
                    .mapToObj(element -> get(elements, element))
                    .toList();
        }
        if (type instanceof MapType) {
            return toMap(vector.getMap(row));
        }
        return type instanceof DecimalType ? vector.getDecimal(row) : primitive(vector, row);
    }

    private static Map<Object, Object> toMap(MapValue pairs) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int pair = 0; pair < pairs.getSize(); pair++) {
            map.put(get(pairs.getKeys(), pair), get(pairs.getValues(), pair));
        }
        return map;
    }

    private static Object primitive(ColumnVector vector, int row) {
        return switch (vector.getDataType().toString()) {
            case "boolean" -> vector.getBoolean(row);
            case "byte" -> vector.getByte(row);
            case "short" -> vector.getShort(row);
            case "integer" -> vector.getInt(row);
            case "long" -> vector.getLong(row);
            case "float" -> vector.getFloat(row);
            case "double" -> vector.getDouble(row);
            case "string" -> vector.getString(row);
            case "binary" -> vector.getBinary(row);
            case "date" -> LocalDate.ofEpochDay(vector.getInt(row));
            case "timestamp" -> Instant.EPOCH.plus(vector.getLong(row), MICROS);
            case "timestamp_ntz" -> LocalDate.EPOCH.atTime(LocalTime.MIN).plus(vector.getLong(row), MICROS);
            default -> throw new AssertionError(vector.getDataType());
        };
    }
}

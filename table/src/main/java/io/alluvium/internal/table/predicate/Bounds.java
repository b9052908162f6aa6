package io.alluvium.internal.table.predicate;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Bytes;
import io.alluvium.internal.columnar.parquet.ColumnStatistics;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.log.Json;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What statistics prove about a column in some rows. A null bound proves nothing. */
record Bounds(@Nullable Object min, @Nullable Object max, boolean mayHaveNull, boolean mayHaveValue) {
    static final Bounds UNKNOWN = new Bounds(null, null, true, true);

    /** Writers cut strings at 32 characters, and not all of them raise the maximum far enough afterwards. */
    private static final int SAFE_PREFIX = 31;

    /** Some writers pass decimals through a double. */
    private static final int DIGITS_OF_A_DOUBLE = 15;

    /** Before this some zones were off by odd seconds, which Spark has left out of a bound's offset. */
    private static final Instant WHOLE_MINUTE_ZONES = Instant.parse("1973-01-01T00:00:00Z");

    interface Source {
        Bounds of(Reference column);

        /** Asked only about a value within the bounds. */
        default boolean mayContain(Reference column, Object value) {
            return true;
        }
    }

    static Source inFooter(long rows, List<ColumnStatistics> rowgroup) {
        return column -> rowgroup.stream()
                .filter(leaf -> Coercion.isAtomic(column.type()) && leaf.path().equals(column.path()))
                .findFirst()
                .map(leaf -> new Bounds(
                        convert(leaf.min(), column.type()),
                        leaf.hasNaN() ? null : convert(leaf.max(), column.type()),
                        leaf.nullCount() != 0,
                        leaf.nullCount() != rows))
                .orElse(UNKNOWN);
    }

    static Source inLog(DataFile file) {
        JsonNode statistics = file.statistics() == null ? Json.object() : Json.parse(file.statistics());
        boolean ours = file.tags().keySet().stream().anyMatch(tag -> tag.startsWith("alluvium."));
        return column -> {
            if (!Coercion.isAtomic(column.type())) {
                return UNKNOWN;
            }
            long nulls = find(statistics, "nullCount", column).asLong(-1);
            Object min = parse(find(statistics, "minValues", column), column.type(), -1);
            Object max = parse(find(statistics, "maxValues", column), column.type(), 1);
            return new Bounds(min, max, nulls != 0, nulls < 0 || nulls != file.rows()).loosened(column.type(), ours);
        };
    }

    /**
     * Allows for the ways in which other engines' bounds fall short. That a file is ours spares it only some of them,
     * since Spark keeps a file's tags when it computes its statistics again.
     */
    private Bounds loosened(DataType type, boolean ours) {
        if (Coercion.isFloating(type)) {
            // A maximum may leave out NaN, and a bound may be spelt for a float in a column that is now double.
            Object lower = min instanceof Number least ? convert(Math.nextDown(least.floatValue()), type) : null;
            return with(
                    lower, ours && max instanceof Number most ? convert(Math.nextUp(most.floatValue()), type) : null);
        }
        if (!ours && type instanceof DecimalType decimal && decimal.precision() > DIGITS_OF_A_DOUBLE) {
            return with(null, null);
        }
        if (type != DATE && max instanceof Temporal cutToMilliseconds) {
            return with(min, cutToMilliseconds.plus(999, ChronoUnit.MICROS));
        }
        if (max instanceof String text && ((!ours && text.length() > SAFE_PREFIX) || text.endsWith("\uFFFD"))) {
            int kept = text.offsetByCodePoints(Math.min(text.length(), SAFE_PREFIX + 1), -1);
            int whole = kept > 0 && Character.isHighSurrogate(text.charAt(kept - 1)) ? kept - 1 : kept;
            return with(min, Bytes.concat(Order.bytes(text.substring(0, whole)), new byte[] {(byte) 0xFF}));
        }
        return this;
    }

    private Bounds with(@Nullable Object newMin, @Nullable Object newMax) {
        return new Bounds(newMin, newMax, mayHaveNull, mayHaveValue);
    }

    private static JsonNode find(JsonNode statistics, String section, Reference column) {
        JsonNode node = statistics.path(section);
        for (String name : column.path()) {
            node = node.path(name);
        }
        return node;
    }

    private static @Nullable Object parse(JsonNode bound, DataType type, int outwards) {
        if (bound.isNumber() && Coercion.isNumeric(type)) {
            return convert(bound.decimalValue(), type);
        }
        Object value = bound.isTextual() && type != BINARY ? convert(bound.textValue(), type) : null;
        return value instanceof Instant time
                        && time.isBefore(WHOLE_MINUTE_ZONES)
                        && !bound.textValue().endsWith("Z")
                ? time.plus(outwards, ChronoUnit.MINUTES)
                : value;
    }

    private static @Nullable Object convert(@Nullable Object bound, DataType type) {
        try {
            return bound == null || (type == STRING && !(bound instanceof String))
                    ? null
                    : Conversions.convert(bound, type);
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException unreadable) {
            return null;
        }
    }
}

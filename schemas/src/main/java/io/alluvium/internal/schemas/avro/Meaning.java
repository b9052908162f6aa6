package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.schemas.rows.Form;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What a value stands for, by Avro's logical types or by the names that Kafka Connect and Debezium give a schema. What
 * Delta has no exact type for (times of day, nanoseconds, durations) is {@link #PLAIN}, and has a {@link #unit}.
 */
public enum Meaning {
    PLAIN,
    DATE,
    TIMESTAMP_MILLIS,
    TIMESTAMP_MICROS,
    LOCAL_TIMESTAMP_MILLIS,
    LOCAL_TIMESTAMP_MICROS,
    TIMESTAMP_TEXT,
    DECIMAL,
    /** Bytes that hold an unscaled value and its scale. */
    BIG_DECIMAL,
    /** A record of a scale and an unscaled value. */
    VARIABLE_SCALE_DECIMAL,
    UUID_BYTES;

    public static final String CONNECT_NAME = "connect.name";
    public static final String CONNECT_PARAMETERS = "connect.parameters";
    static final String LOGICAL_TYPE = "logicalType";
    private static final String DEBEZIUM_TIME = "io.debezium.time.";
    private static final String CONNECT_DECIMAL = "org.apache.kafka.connect.data.Decimal";

    public static Meaning of(Schema schema) {
        return switch (schema.getType() + " " + name(schema)) {
            case "INT date", "INT io.debezium.time.Date", "INT org.apache.kafka.connect.data.Date" -> DATE;
            case "LONG timestamp-millis",
                    "LONG io.debezium.time.Timestamp",
                    "LONG org.apache.kafka.connect.data.Timestamp" -> TIMESTAMP_MILLIS;
            case "LONG timestamp-micros", "LONG io.debezium.time.MicroTimestamp" -> TIMESTAMP_MICROS;
            case "LONG local-timestamp-millis" -> LOCAL_TIMESTAMP_MILLIS;
            case "LONG local-timestamp-micros" -> LOCAL_TIMESTAMP_MICROS;
            case "STRING io.debezium.time.ZonedTimestamp" -> TIMESTAMP_TEXT;
            case "BYTES decimal", "FIXED decimal", "BYTES " + CONNECT_DECIMAL -> DECIMAL;
            case "BYTES big-decimal" -> BIG_DECIMAL;
            case "RECORD io.debezium.data.VariableScaleDecimal" -> VARIABLE_SCALE_DECIMAL;
            case "FIXED uuid" -> schema.getFixedSize() == 16 ? UUID_BYTES : PLAIN;
            default -> PLAIN;
        };
    }

    /** What a {@link #PLAIN} number or string stands for. A number of a logical type that is not known gets its name. */
    static Unit unit(Schema schema) {
        String name = name(schema);
        return switch (schema.getType() + " " + name.replace(DEBEZIUM_TIME, "")) {
            case "INT time-millis", "INT Time", "INT org.apache.kafka.connect.data.Time" -> Unit.TIME_MILLIS;
            case "LONG time-micros", "LONG MicroTime" -> Unit.TIME_MICROS;
            case "LONG time-nanos", "LONG NanoTime" -> Unit.TIME_NANOS;
            case "LONG duration-micros", "LONG MicroDuration" -> Unit.DURATION_MICROS;
            case "LONG duration-nanos", "LONG NanoDuration" -> Unit.DURATION_NANOS;
            case "LONG timestamp-nanos", "LONG NanoTimestamp" -> Unit.TIMESTAMP_NANOS;
            case "LONG local-timestamp-nanos" -> Unit.LOCAL_TIMESTAMP_NANOS;
            case "STRING IsoDate", "STRING IsoTime", "STRING IsoTimestamp", "STRING ZonedTime" -> Unit.TIME_TEXT;
            default -> {
                boolean number = schema.getType() == Schema.Type.INT || schema.getType() == Schema.Type.LONG;
                boolean named = schema.getProp(LOGICAL_TYPE) != null || name.startsWith(DEBEZIUM_TIME);
                Unit own = new Unit(name);
                yield number && named && of(schema) == PLAIN && !own.isText() ? own : Unit.NONE;
            }
        };
    }

    static boolean isKnown(Unit unit) {
        return unit.isText() || unit.isTimeOfDay() || unit.isDuration() || unit.isTimestamp();
    }

    /** The logical type of a number or of bytes that gives their column neither a type nor a known unit, or null. */
    static @Nullable String ignoredType(Schema schema) {
        boolean readable = schema.getType() == Schema.Type.STRING || of(schema) != PLAIN || isKnown(unit(schema));
        return readable ? null : schema.getProp(LOGICAL_TYPE);
    }

    /** Whether a value takes one column. */
    public static boolean isScalar(Schema schema) {
        return switch (schema.getType()) {
            case RECORD -> of(schema) != PLAIN;
            case ARRAY, MAP, UNION -> false;
            default -> true;
        };
    }

    /** The column that the values of a scalar get, or null for a decimal of too many digits. */
    static @Nullable Form form(Schema schema) {
        return switch (of(schema)) {
            case PLAIN -> new Form(plainType(schema), unit(schema));
            case DATE -> Form.of(PrimitiveType.DATE);
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS, TIMESTAMP_TEXT -> Form.of(PrimitiveType.TIMESTAMP);
            case LOCAL_TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MICROS -> Form.of(PrimitiveType.TIMESTAMP_NTZ);
            case DECIMAL -> decimalForm(schema);
            case BIG_DECIMAL, VARIABLE_SCALE_DECIMAL -> Form.DECIMAL_TEXT;
            case UUID_BYTES -> Form.of(PrimitiveType.STRING);
        };
    }

    public static boolean isConnectDecimal(Schema schema) {
        return CONNECT_DECIMAL.equals(schema.getProp(CONNECT_NAME));
    }

    /** Whether it is a decimal that Avro's rules do not allow, such as one with a negative scale. */
    static boolean isIrregularDecimal(Schema schema) {
        return of(schema) == DECIMAL && schema.getLogicalType() == null && !isConnectDecimal(schema);
    }

    /** The scale of a {@link #DECIMAL}. */
    public static int scale(Schema schema) {
        return number(schema, "scale", "scale", 0);
    }

    static int precision(Schema schema) {
        int precision = number(schema, "precision", "connect.decimal.precision", 0);
        return precision < 1 ? DecimalType.MAX_PRECISION : precision;
    }

    /** The unit of a number that stands for a timestamp, or zero for any other value. */
    public long microsPerUnit() {
        return switch (this) {
            case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS -> 1000;
            case TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MICROS -> 1;
            default -> 0;
        };
    }

    private static String name(Schema schema) {
        String connect = Objects.toString(schema.getProp(CONNECT_NAME), "");
        return isConnectDecimal(schema) ? connect : Objects.toString(schema.getProp(LOGICAL_TYPE), connect);
    }

    private static DataType plainType(Schema schema) {
        return switch (schema.getType()) {
            case BOOLEAN -> PrimitiveType.BOOLEAN;
            case INT -> PrimitiveType.INTEGER;
            case LONG -> PrimitiveType.LONG;
            case FLOAT -> PrimitiveType.FLOAT;
            case DOUBLE -> PrimitiveType.DOUBLE;
            case BYTES, FIXED -> PrimitiveType.BINARY;
            default -> PrimitiveType.STRING;
        };
    }

    private static @Nullable Form decimalForm(Schema schema) {
        int scale = scale(schema);
        // Oracle's driver gives a scale of 127 or -127 to a number that has none.
        if (scale > DecimalType.MAX_PRECISION || scale <= -DecimalType.MAX_PRECISION) {
            return Form.DECIMAL_TEXT;
        }
        long digits = scale < 0 ? (long) precision(schema) - scale : Math.max(precision(schema), scale);
        // Connect's converter says 64 digits when it does not know. Each value is checked anyway.
        return digits > DecimalType.MAX_PRECISION && !isConnectDecimal(schema)
                ? null
                : Form.of(new DecimalType((int) Math.min(digits, DecimalType.MAX_PRECISION), Math.max(0, scale)));
    }

    private static int number(Schema schema, String property, String connectParameter, int otherwise) {
        Object value = schema.getObjectProp(property);
        if (value == null && schema.getObjectProp(CONNECT_PARAMETERS) instanceof Map<?, ?> parameters) {
            value = parameters.get(connectParameter);
        }
        return String.valueOf(value).matches("-?\\d{1,9}") ? Integer.parseInt(String.valueOf(value)) : otherwise;
    }
}

package io.alluvium.internal.schemas.avro;

import java.util.Map;
import java.util.Objects;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/**
 * What a value stands for, by Avro's logical types or by the names that Kafka Connect and Debezium give a schema. What
 * Delta has no exact type for (times of day, nanoseconds, durations) is {@link #PLAIN}, and keeps its number or bytes.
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
    private static final String CONNECT_DECIMAL = "org.apache.kafka.connect.data.Decimal";

    public static Meaning of(Schema schema) {
        LogicalType logical = schema.getLogicalType();
        String name = isConnectDecimal(schema) || logical == null
                ? Objects.toString(schema.getProp(CONNECT_NAME), "")
                : logical.getName();
        return switch (schema.getType() + " " + name) {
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
            case "FIXED uuid" -> UUID_BYTES;
            default -> PLAIN;
        };
    }

    public static boolean isConnectDecimal(Schema schema) {
        return CONNECT_DECIMAL.equals(schema.getProp(CONNECT_NAME));
    }

    /** The scale of a {@link #DECIMAL}. */
    public static int scale(Schema schema) {
        return schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
                ? decimal.getScale()
                : connectParameter(schema, "scale", 0);
    }

    /** The precision of a {@link #DECIMAL}, or {@code otherwise} if the schema has none. */
    static int precision(Schema schema, int otherwise) {
        return schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
                ? decimal.getPrecision()
                : connectParameter(schema, "connect.decimal.precision", otherwise);
    }

    /** The unit of a number that stands for a timestamp, or zero for any other value. */
    public long microsPerUnit() {
        return switch (this) {
            case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS -> 1000;
            case TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MICROS -> 1;
            default -> 0;
        };
    }

    private static int connectParameter(Schema schema, String name, int otherwise) {
        return schema.getObjectProp(CONNECT_PARAMETERS) instanceof Map<?, ?> parameters
                        && String.valueOf(parameters.get(name)).matches("-?\\d{1,9}")
                ? Integer.parseInt(String.valueOf(parameters.get(name)))
                : otherwise;
    }
}

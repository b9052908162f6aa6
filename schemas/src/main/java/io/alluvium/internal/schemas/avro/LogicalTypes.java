package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.schemas.rows.Meaning;
import io.alluvium.internal.schemas.rows.Scalar;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What a value stands for, by Avro's logical types or by the names that Kafka Connect and Debezium give a schema. */
public final class LogicalTypes {
    public static final String CONNECT_NAME = "connect.name";
    public static final String CONNECT_PARAMETERS = "connect.parameters";
    static final String LOGICAL_TYPE = "logicalType";
    private static final String DEBEZIUM_TIME = "io.debezium.time.";
    private static final String CONNECT_DECIMAL = "org.apache.kafka.connect.data.Decimal";

    private LogicalTypes() {}

    /** Null unless a value takes one column. */
    static @Nullable Scalar scalarOf(Schema schema) {
        Meaning meaning = meaning(schema);
        DataType carrier =
                switch (schema.getType()) {
                    case BOOLEAN -> PrimitiveType.BOOLEAN;
                    case INT -> PrimitiveType.INTEGER;
                    case LONG -> PrimitiveType.LONG;
                    case FLOAT -> PrimitiveType.FLOAT;
                    case DOUBLE -> PrimitiveType.DOUBLE;
                    case BYTES, FIXED -> PrimitiveType.BINARY;
                    case STRING, ENUM, NULL -> PrimitiveType.STRING;
                    case RECORD -> meaning == Meaning.PLAIN ? null : PrimitiveType.STRING;
                    case ARRAY, MAP, UNION -> null;
                };
        if (carrier == null) {
            return null;
        }
        Unit unit = unit(schema);
        boolean decimal = meaning == Meaning.DECIMAL;
        boolean connect = decimal ? isConnectDecimal(schema) : schema.getProp(CONNECT_NAME) != null;
        boolean readable = schema.getType() == Schema.Type.STRING || Scalar.isUnderstood(meaning, unit);
        return new Scalar(
                carrier,
                meaning,
                unit,
                precision(schema),
                scale(schema),
                connect,
                decimal && !connect && schema.getLogicalType() == null,
                readable ? null : schema.getProp(LOGICAL_TYPE));
    }

    static Meaning meaning(Schema schema) {
        return switch (schema.getType() + " " + name(schema)) {
            case "INT date", "INT io.debezium.time.Date", "INT org.apache.kafka.connect.data.Date" -> Meaning.DATE;
            case "LONG timestamp-millis",
                    "LONG io.debezium.time.Timestamp",
                    "LONG org.apache.kafka.connect.data.Timestamp" -> Meaning.TIMESTAMP_MILLIS;
            case "LONG timestamp-micros", "LONG io.debezium.time.MicroTimestamp" -> Meaning.TIMESTAMP_MICROS;
            case "LONG local-timestamp-millis" -> Meaning.LOCAL_TIMESTAMP_MILLIS;
            case "LONG local-timestamp-micros" -> Meaning.LOCAL_TIMESTAMP_MICROS;
            case "STRING io.debezium.time.ZonedTimestamp" -> Meaning.TIMESTAMP_TEXT;
            case "BYTES decimal", "FIXED decimal", "BYTES " + CONNECT_DECIMAL -> Meaning.DECIMAL;
            case "BYTES big-decimal" -> Meaning.BIG_DECIMAL;
            case "RECORD io.debezium.data.VariableScaleDecimal" -> Meaning.VARIABLE_SCALE_DECIMAL;
            case "FIXED uuid" -> schema.getFixedSize() == 16 ? Meaning.UUID_BYTES : Meaning.PLAIN;
            default -> Meaning.PLAIN;
        };
    }

    /** What a plain number or string stands for. A number of a logical type that is not known gets its name. */
    private static Unit unit(Schema schema) {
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
                yield number && named && meaning(schema) == Meaning.PLAIN && !own.isText() ? own : Unit.NONE;
            }
        };
    }

    private static boolean isConnectDecimal(Schema schema) {
        return CONNECT_DECIMAL.equals(schema.getProp(CONNECT_NAME));
    }

    static int scale(Schema schema) {
        return number(schema, "scale", "scale", 0);
    }

    private static int precision(Schema schema) {
        int precision = number(schema, "precision", "connect.decimal.precision", 0);
        return precision < 1 ? DecimalType.MAX_PRECISION : precision;
    }

    private static String name(Schema schema) {
        String connect = Objects.toString(schema.getProp(CONNECT_NAME), "");
        return isConnectDecimal(schema) ? connect : Objects.toString(schema.getProp(LOGICAL_TYPE), connect);
    }

    private static int number(Schema schema, String property, String connectParameter, int otherwise) {
        Object value = schema.getObjectProp(property);
        if (value == null && schema.getObjectProp(CONNECT_PARAMETERS) instanceof Map<?, ?> parameters) {
            value = parameters.get(connectParameter);
        }
        return String.valueOf(value).matches("-?\\d{1,9}") ? Integer.parseInt(String.valueOf(value)) : otherwise;
    }
}

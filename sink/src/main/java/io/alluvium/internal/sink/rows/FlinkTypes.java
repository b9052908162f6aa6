package io.alluvium.internal.sink.rows;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.DistinctType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The Delta type that holds every value of a Flink type exactly. All of them allow nulls. */
final class FlinkTypes {
    private static final int MICROSECOND_DIGITS = 6;
    private static final String CONVERT_IT = "Convert it to another, such as STRING, or leave it out.";

    private FlinkTypes() {}

    /** The type whose data structure values of this one have. */
    static LogicalType physical(LogicalType type) {
        if (type instanceof MultisetType multiset) {
            return new org.apache.flink.table.types.logical.MapType(multiset.getElementType(), new IntType());
        }
        return type instanceof DistinctType distinct ? physical(distinct.getSourceType()) : type;
    }

    private static DataType convert(String path, LogicalType declared) {
        LogicalType type = physical(declared);
        List<LogicalType> children = type.getChildren();
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> PrimitiveType.BOOLEAN;
            case TINYINT -> PrimitiveType.BYTE;
            case SMALLINT -> PrimitiveType.SHORT;
            case INTEGER -> PrimitiveType.INTEGER;
            case BIGINT -> PrimitiveType.LONG;
            case FLOAT -> PrimitiveType.FLOAT;
            case DOUBLE -> PrimitiveType.DOUBLE;
            case CHAR, VARCHAR -> PrimitiveType.STRING;
            case BINARY, VARBINARY -> PrimitiveType.BINARY;
            case DATE -> PrimitiveType.DATE;
            case DECIMAL -> new DecimalType(LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
            case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(path, type, PrimitiveType.TIMESTAMP_NTZ);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp(path, type, PrimitiveType.TIMESTAMP);
            case ARRAY -> new ArrayType(convert(path + ".element", children.get(0)), true);
            case MAP ->
                new MapType(convert(path + ".key", children.get(0)), convert(path + ".value", children.get(1)), true);
            case ROW, STRUCTURED_TYPE -> {
                if (children.isEmpty()) {
                    throw refusal(path, type, "Parquet cannot store a row without fields", "Leave it out.");
                }
                yield struct(path + ".", type);
            }
            default -> throw refusal(path, type, "Delta has no such type", CONVERT_IT);
        };
    }

    private static DataType timestamp(String path, LogicalType type, DataType stored) {
        if (LogicalTypeChecks.getPrecision(type) > MICROSECOND_DIGITS) {
            throw refusal(
                    path, type, "Delta keeps microseconds", "Cast it to precision 6, or to STRING to keep all digits.");
        }
        return stored;
    }

    /** @param prefix leads to the type in errors */
    static StructType struct(String prefix, LogicalType type) {
        List<String> names = LogicalTypeChecks.getFieldNames(type);
        List<Field> fields = new ArrayList<>();
        for (String name : names) {
            if (fields.stream().map(Field::name).anyMatch(name::equalsIgnoreCase)) {
                throw new UsageException(
                        Problem.of("Two columns are named %s%s, since Delta ignores letter case.", prefix, name)
                                .remedy("Rename one."));
            }
            fields.add(Field.nullable(
                    name, convert(prefix + name, type.getChildren().get(fields.size()))));
        }
        return new StructType(fields);
    }

    private static UsageException refusal(String path, LogicalType type, String reason, String remedy) {
        return new UsageException(Problem.of("Column %s is %s, but %s.", path, type.asSummaryString(), reason)
                .remedy("%s", remedy));
    }
}

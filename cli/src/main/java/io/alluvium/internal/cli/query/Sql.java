package io.alluvium.internal.cli.query;

import static java.util.stream.Collectors.joining;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;

/** Names, text and types as DuckDB spells them. */
final class Sql {
    private Sql() {}

    static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String text(Object text) {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    static String cast(String value, String type) {
        return "CAST(" + value + " AS " + type + ")";
    }

    /** The fields in parentheses, as a table and a struct both declare them. */
    static String fields(StructType struct) {
        return struct.fields().stream()
                .map(field -> name(field.name()) + " " + type(field.type()))
                .collect(joining(", ", "(", ")"));
    }

    static String type(DataType type) {
        if (type instanceof StructType struct) {
            return "STRUCT" + fields(struct);
        }
        if (type instanceof ArrayType array) {
            return type(array.element()) + "[]";
        }
        if (type instanceof MapType map) {
            return "MAP(" + type(map.key()) + ", " + type(map.value()) + ")";
        }
        if (type instanceof DecimalType decimal) {
            return decimal(decimal.precision(), decimal.scale());
        }
        return switch ((PrimitiveType) type) {
            case BOOLEAN -> "BOOLEAN";
            case BYTE -> "TINYINT";
            case SHORT -> "SMALLINT";
            case INTEGER -> "INTEGER";
            case LONG -> "BIGINT";
            case FLOAT -> "FLOAT";
            case DOUBLE -> "DOUBLE";
            case STRING -> "VARCHAR";
            case BINARY -> "BLOB";
            case DATE -> "DATE";
            case TIMESTAMP -> "TIMESTAMP WITH TIME ZONE";
            case TIMESTAMP_NTZ -> "TIMESTAMP";
        };
    }

    static String decimal(int precision, int scale) {
        return "DECIMAL(" + precision + "," + scale + ")";
    }
}

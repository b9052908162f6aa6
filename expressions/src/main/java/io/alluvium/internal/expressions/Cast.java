package io.alluvium.internal.expressions;

import static io.alluvium.internal.columnar.type.PrimitiveType.BOOLEAN;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;

import com.google.common.base.Enums;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A whole number or a float as a long or a double, which arithmetic needs often. Other casts are a {@link Call}. */
record Cast(Expression value, DataType type) implements Expression.Unary {
    private static final Pattern DECIMAL =
            Pattern.compile("(?:DECIMAL|DEC|NUMERIC)(?:\\((\\d\\d?)(?:,(\\d\\d?))?\\))?");

    static Expression to(DataType type, Expression value) {
        DataType from = value.type();
        if (from.equals(type)) {
            return value;
        }
        if (value.isNullLiteral()) {
            return new Literal(null, type);
        }
        if (!isPossible(from, type)) {
            throw new UsageException("a value of type " + from + " cannot be used as " + type);
        }
        if ((from.isWhole() && type == LONG) || ((from.isWhole() || from == FLOAT) && type == DOUBLE)) {
            return new Cast(value, type).folded();
        }
        Expression cast = Call.of(type, List.of(value), values -> Conversions.convert(values.get(0), type));
        if (cast.isNullLiteral()) {
            throw new UsageException("'" + ((Literal) value).value() + "' is not a valid " + type
                    + (type.isTemporal() ? ", such as '2026-03-01' or '2026-03-01 09:30:00'" : ""));
        }
        return cast;
    }

    /** Takes the name in capitals and without spaces. */
    static DataType typeNamed(String name) {
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            int precision = Integer.parseInt(Objects.requireNonNullElse(decimal.group(1), "10"));
            int scale = Integer.parseInt(Objects.requireNonNullElse(decimal.group(2), "0"));
            if (precision >= Math.max(1, scale) && precision <= DecimalType.MAX_PRECISION) {
                return new DecimalType(precision, scale);
            }
        }
        return switch (name) {
            case "TINYINT" -> PrimitiveType.BYTE;
            case "SMALLINT" -> PrimitiveType.SHORT;
            case "INT" -> PrimitiveType.INTEGER;
            case "BIGINT" -> LONG;
            case "REAL" -> FLOAT;
            case "TIMESTAMP_LTZ" -> PrimitiveType.TIMESTAMP;
            default ->
                Enums.getIfPresent(PrimitiveType.class, name)
                        .toJavaUtil()
                        .orElseThrow(() -> new UsageException("the type " + name + " is not supported"));
        };
    }

    private static boolean isPossible(DataType from, DataType to) {
        return (!from.isNested() && !to.isNested() && (from == STRING || to == STRING))
                || (from.isTemporal() && to.isTemporal())
                || ((from.isNumeric() || from == BOOLEAN) && (to.isNumeric() || to == BOOLEAN));
    }

    @Override
    public Vector evaluate(StructVector rows) {
        Operand values = new Operand(value, rows);
        boolean fromFloat = value.type() == FLOAT;
        LongVector result = (LongVector) Vector.of(type);
        for (int row = 0; row < rows.size(); row++) {
            if (values.isNull(row)) {
                result.appendNull();
            } else if (type == LONG) {
                result.append(values.number(row));
            } else {
                result.append(Double.doubleToRawLongBits(fromFloat ? values.real(row) : (double) values.number(row)));
            }
        }
        return result;
    }
}

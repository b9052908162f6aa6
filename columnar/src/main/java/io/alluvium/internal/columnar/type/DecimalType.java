package io.alluvium.internal.columnar.type;

import static com.google.common.base.Preconditions.checkArgument;

/** An exact number of {@code precision} digits, {@code scale} of them after the point. */
public record DecimalType(int precision, int scale) implements DataType {
    public static final int MAX_PRECISION = 38;
    public static final int MAX_INT_PRECISION = 9;
    public static final int MAX_LONG_PRECISION = 18;

    /** The width in a vector of an unscaled value that no long can hold. */
    public static final int WIDE_BYTES = 16;

    public DecimalType {
        checkArgument(precision >= 1 && precision <= MAX_PRECISION, "precision %s is not in 1..38", precision);
        checkArgument(scale >= 0 && scale <= precision, "scale %s is not in 0..%s", scale, precision);
    }

    @Override
    public Kind kind() {
        return Kind.DECIMAL;
    }

    @Override
    public Layout layout() {
        return precision <= MAX_INT_PRECISION
                ? Layout.INTS
                : precision <= MAX_LONG_PRECISION ? Layout.LONGS : Layout.BYTES;
    }

    @Override
    public String toString() {
        return "decimal(" + precision + "," + scale + ")";
    }
}

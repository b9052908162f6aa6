package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.errors.AlluviumException;
import java.time.Instant;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** What a leaf of any engine's file means. A time of day, which Delta lacks, is a number with a unit. */
final class LeafTypes {
    private static final DecimalType UNSIGNED_LONG = new DecimalType(20, 0);

    private LeafTypes() {}

    static DataType typeOf(SchemaNode leaf) {
        SchemaElement element = leaf.element();
        LogicalType logical = logical(element);
        if (logical.isSetDECIMAL()) {
            return decimal(leaf, logical.getDECIMAL().precision, logical.getDECIMAL().scale);
        }
        if (element.getConverted_type() == ConvertedType.DECIMAL) {
            return decimal(leaf, element.getPrecision(), element.getScale());
        }
        return switch (element.getType()) {
            case BOOLEAN -> PrimitiveType.BOOLEAN;
            case INT32 -> narrowInteger(element);
            case INT64 -> wideInteger(element);
            case INT96 -> PrimitiveType.TIMESTAMP;
            case FLOAT -> PrimitiveType.FLOAT;
            case DOUBLE -> PrimitiveType.DOUBLE;
            case BYTE_ARRAY -> isText(element) ? PrimitiveType.STRING : PrimitiveType.BINARY;
            case FIXED_LEN_BYTE_ARRAY -> isHalfFloat(element) ? PrimitiveType.FLOAT : PrimitiveType.BINARY;
        };
    }

    static Unit unitOf(SchemaElement element) {
        LogicalType logical = logical(element);
        if (logical.isSetTIME()) {
            TimeUnit unit = logical.getTIME().getUnit();
            return unit.isSetMILLIS() ? Unit.TIME_MILLIS : unit.isSetMICROS() ? Unit.TIME_MICROS : Unit.TIME_NANOS;
        }
        ConvertedType converted = element.getConverted_type();
        return converted == ConvertedType.TIME_MILLIS
                ? Unit.TIME_MILLIS
                : converted == ConvertedType.TIME_MICROS ? Unit.TIME_MICROS : Unit.NONE;
    }

    /** What turns a stored number into a vector's, or null if they are the same. */
    static @Nullable LongUnaryOperator conversion(SchemaNode leaf) {
        LongUnaryOperator scaling = scaling(leaf);
        LongUnaryOperator rebasing = rebasing(leaf);
        return scaling == null ? rebasing : rebasing == null ? scaling : scaling.andThen(rebasing);
    }

    /** What brings days or microseconds out of the legacy calendar, or null if the leaf does not count in it. */
    static @Nullable LongUnaryOperator rebasing(SchemaNode leaf) {
        FileCalendar calendar = leaf.calendar();
        SchemaElement element = leaf.element();
        return switch (element.getType()) {
            case INT32 ->
                calendar.legacy() && narrowInteger(element) == PrimitiveType.DATE ? FileCalendar::gregorianDays : null;
            case INT64 ->
                calendar.legacy() && wideInteger(element) == PrimitiveType.TIMESTAMP ? calendar::gregorianMicros : null;
            case INT96 -> calendar.legacyInt96() ? calendar::gregorianMicros : null;
            default -> null;
        };
    }

    static boolean isHalfFloat(SchemaElement element) {
        return logical(element).isSetFLOAT16();
    }

    /** Whether this is Arrow's null type, which stands for a column whose writer saw no value to tell its type by. */
    static boolean isUntyped(SchemaNode node) {
        return logical(node.element()).isSetUNKNOWN();
    }

    private static @Nullable LongUnaryOperator scaling(SchemaNode leaf) {
        SchemaElement element = leaf.element();
        LogicalType logical = logical(element);
        if (element.getConverted_type() == ConvertedType.TIMESTAMP_MILLIS
                || (logical.isSetTIMESTAMP() && logical.getTIMESTAMP().getUnit().isSetMILLIS())) {
            return millis -> Math.multiplyExact(millis, 1000);
        }
        if (logical.isSetTIMESTAMP() && logical.getTIMESTAMP().getUnit().isSetNANOS()) {
            return nanos -> exactMicros(leaf, nanos);
        }
        if (element.getType() == Type.INT32 && !integer(element).isIsSigned()) {
            return bits -> bits & 0xFFFF_FFFFL;
        }
        return null;
    }

    /** The bytes of one plainly encoded value, or zero if that varies. */
    static int width(SchemaElement element) {
        return switch (element.getType()) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case INT96 -> Long.BYTES + Integer.BYTES;
            case BYTE_ARRAY -> 0;
            case FIXED_LEN_BYTE_ARRAY -> element.getType_length();
        };
    }

    static boolean isStoredAsBytes(SchemaElement element) {
        Type type = element.getType();
        return type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY || type == Type.INT96;
    }

    static LogicalType logical(SchemaElement element) {
        return element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
    }

    static AlluviumException tooFine(SchemaNode leaf, Instant value) {
        return new AlluviumException("Column " + leaf.dottedPath() + " holds " + value
                + ", but a Delta timestamp ends at microseconds. Round the column, or store it as a long.");
    }

    private static long exactMicros(SchemaNode leaf, long nanos) {
        if (nanos % 1000 != 0) {
            throw tooFine(leaf, Instant.EPOCH.plusNanos(nanos));
        }
        return nanos / 1000;
    }

    private static DecimalType decimal(SchemaNode leaf, int precision, int scale) {
        if (precision > DecimalType.MAX_PRECISION) {
            throw new AlluviumException("Column " + leaf.dottedPath() + " has decimals of " + precision
                    + " digits, and Delta holds 38. Convert it to a string or a narrower decimal first.");
        }
        if (precision < 1 || scale < 0 || scale > precision) {
            throw new AlluviumException("Column " + leaf.dottedPath() + " claims to be a decimal(" + precision + ","
                    + scale + "), which Parquet does not have. The file is damaged.");
        }
        return new DecimalType(precision, scale);
    }

    private static DataType narrowInteger(SchemaElement element) {
        if (element.getConverted_type() == ConvertedType.DATE
                || logical(element).isSetDATE()) {
            return PrimitiveType.DATE;
        }
        IntType integer = integer(element);
        return switch (integer.getBitWidth() * (integer.isIsSigned() ? 1 : 2)) {
            case Byte.SIZE -> PrimitiveType.BYTE;
            case Short.SIZE -> PrimitiveType.SHORT;
            case Integer.SIZE -> PrimitiveType.INTEGER;
            default -> PrimitiveType.LONG;
        };
    }

    private static DataType wideInteger(SchemaElement element) {
        LogicalType logical = logical(element);
        if (logical.isSetTIMESTAMP()) {
            return logical.getTIMESTAMP().isIsAdjustedToUTC() ? PrimitiveType.TIMESTAMP : PrimitiveType.TIMESTAMP_NTZ;
        }
        ConvertedType converted = element.getConverted_type();
        if (converted == ConvertedType.TIMESTAMP_MILLIS || converted == ConvertedType.TIMESTAMP_MICROS) {
            return PrimitiveType.TIMESTAMP;
        }
        return integer(element).isIsSigned() ? PrimitiveType.LONG : UNSIGNED_LONG;
    }

    private static IntType integer(SchemaElement element) {
        if (logical(element).isSetINTEGER()) {
            return element.getLogicalType().getINTEGER();
        }
        return switch (element.isSetConverted_type() ? element.getConverted_type() : ConvertedType.INT_32) {
            case INT_8 -> new IntType((byte) 8, true);
            case INT_16 -> new IntType((byte) 16, true);
            case UINT_8 -> new IntType((byte) 8, false);
            case UINT_16 -> new IntType((byte) 16, false);
            case UINT_32, UINT_64 -> new IntType((byte) 32, false);
            default -> new IntType((byte) 32, true);
        };
    }

    private static boolean isText(SchemaElement element) {
        LogicalType logical = logical(element);
        ConvertedType converted = element.getConverted_type();
        return logical.isSetSTRING()
                || logical.isSetENUM()
                || logical.isSetJSON()
                || converted == ConvertedType.UTF8
                || converted == ConvertedType.ENUM
                || converted == ConvertedType.JSON;
    }
}

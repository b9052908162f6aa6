package io.alluvium.internal.columnar.parquet;

import static org.apache.parquet.format.FieldRepetitionType.OPTIONAL;
import static org.apache.parquet.format.FieldRepetitionType.REPEATED;
import static org.apache.parquet.format.FieldRepetitionType.REQUIRED;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/** Spells a schema as a footer does: its nodes depth first, with both the old and the new annotation of each type. */
final class SchemaWriter {
    private final List<SchemaElement> elements = new ArrayList<>();

    private SchemaWriter() {}

    static List<SchemaElement> elements(StructType schema) {
        SchemaWriter writer = new SchemaWriter();
        writer.addGroup(new SchemaElement("schema"), schema.fields());
        return writer.elements;
    }

    private void addGroup(SchemaElement group, List<Field> fields) {
        if (fields.isEmpty()) {
            throw new AlluviumException("Parquet cannot store " + group.getName()
                    + ", which has no fields. Give it a field, or leave it out.");
        }
        elements.add(group.setNum_children(fields.size()));
        fields.forEach(this::addField);
    }

    private void addField(Field field) {
        SchemaElement element =
                new SchemaElement(field.name()).setRepetition_type(field.nullable() ? OPTIONAL : REQUIRED);
        DataType type = field.type();
        if (type instanceof StructType struct) {
            addGroup(element, struct.fields());
        } else if (type instanceof ArrayType array) {
            elements.add(annotate(element.setNum_children(1), ConvertedType.LIST, LogicalType.LIST(new ListType())));
            addGroup(
                    new SchemaElement("list").setRepetition_type(REPEATED),
                    List.of(new Field("element", array.element(), array.containsNull())));
        } else if (type instanceof MapType map) {
            LogicalType logical = LogicalType.MAP(new org.apache.parquet.format.MapType());
            elements.add(annotate(element.setNum_children(1), ConvertedType.MAP, logical));
            addGroup(
                    new SchemaElement("key_value").setRepetition_type(REPEATED),
                    map.entry().fields());
        } else if (type instanceof DecimalType decimal) {
            elements.add(decimal(element, decimal));
        } else {
            elements.add(primitive(element, (PrimitiveType) type));
        }
    }

    private static SchemaElement decimal(SchemaElement element, DecimalType type) {
        if (type.precision() > DecimalType.MAX_LONG_PRECISION) {
            element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(DecimalType.WIDE_BYTES);
        } else {
            element.setType(type.precision() > DecimalType.MAX_INT_PRECISION ? Type.INT64 : Type.INT32);
        }
        LogicalType logical =
                LogicalType.DECIMAL(new org.apache.parquet.format.DecimalType(type.scale(), type.precision()));
        return annotate(element.setPrecision(type.precision()).setScale(type.scale()), ConvertedType.DECIMAL, logical);
    }

    private static SchemaElement primitive(SchemaElement element, PrimitiveType type) {
        return switch (type) {
            case BOOLEAN -> element.setType(Type.BOOLEAN);
            case BYTE -> annotate(element.setType(Type.INT32), ConvertedType.INT_8, integer(Byte.SIZE));
            case SHORT -> annotate(element.setType(Type.INT32), ConvertedType.INT_16, integer(Short.SIZE));
            case INTEGER -> element.setType(Type.INT32);
            case LONG -> element.setType(Type.INT64);
            case FLOAT -> element.setType(Type.FLOAT);
            case DOUBLE -> element.setType(Type.DOUBLE);
            case STRING ->
                annotate(element.setType(Type.BYTE_ARRAY), ConvertedType.UTF8, LogicalType.STRING(new StringType()));
            case BINARY -> element.setType(Type.BYTE_ARRAY);
            case DATE -> annotate(element.setType(Type.INT32), ConvertedType.DATE, LogicalType.DATE(new DateType()));
            case TIMESTAMP -> annotate(element.setType(Type.INT64), ConvertedType.TIMESTAMP_MICROS, timestamp(true));
            case TIMESTAMP_NTZ ->
                annotate(element.setType(Type.INT64), ConvertedType.TIMESTAMP_MICROS, timestamp(false));
        };
    }

    private static LogicalType integer(int bits) {
        return LogicalType.INTEGER(new IntType((byte) bits, true));
    }

    private static LogicalType timestamp(boolean adjustedToUtc) {
        return LogicalType.TIMESTAMP(new TimestampType(adjustedToUtc, TimeUnit.MICROS(new MicroSeconds())));
    }

    private static SchemaElement annotate(SchemaElement element, ConvertedType converted, LogicalType logical) {
        return element.setConverted_type(converted).setLogicalType(logical);
    }
}

package io.alluvium.internal.sink.rows;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Avro records of one schema, generic or of a generated class. */
public record AvroFormat<T extends IndexedRecord>(Schema avroSchema) implements RowFormat<T> {
    public static <T extends IndexedRecord> AvroFormat<T> ofClass(Class<T> generated) {
        return new AvroFormat<>(SpecificData.getForClass(generated).getSchema(generated));
    }

    @Override
    public StructType schema() {
        if (avroSchema.getType() != Schema.Type.RECORD) {
            throw new UsageException(Problem.of(
                            "The Avro schema is of type %s.",
                            avroSchema.getType().getName())
                    .remedy("Give the schema of a record."));
        }
        return newBatch(StructType.of()).rows().schema();
    }

    @Override
    public Batch<T> newBatch(StructType table) {
        return new AvroBatch<>(avroSchema, table);
    }

    @Override
    public boolean retracts(T element) {
        return false;
    }

    @Override
    public KeySelector<T, Integer> hashOf(List<String> columns) {
        int[] positions = avroSchema.getFields().stream()
                .filter(field -> columns.stream().anyMatch(field.name()::equalsIgnoreCase))
                .mapToInt(Schema.Field::pos)
                .toArray();
        return element -> {
            int hash = 0;
            for (int position : positions) {
                hash = 31 * hash + hash(element.get(position));
            }
            return hash;
        };
    }

    /** Text comes in several classes, and a Java enum's own hash differs from one JVM to the next. */
    private static int hash(@Nullable Object value) {
        if (value instanceof CharSequence || value instanceof GenericEnumSymbol<?> || value instanceof Enum<?>) {
            return value.toString().hashCode();
        }
        return value == null ? 0 : value.hashCode();
    }
}

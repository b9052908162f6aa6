package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LoggedStatistics;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.read.Constants;
import io.alluvium.internal.table.rowgroups.FileTags;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The least and greatest changed value of each whole-number or string column of a key, which rule out files. */
final class KeyRanges {
    private final StructType key;
    private final Map<String, Range> ranges = new HashMap<>();
    private final KeyEncoder encoder = new KeyEncoder();

    /** Encoded by {@link KeyEncoder}, so that they compare as bytes. */
    private record Range(byte[] least, byte[] greatest) {
        Range span(Range other) {
            return new Range(
                    Arrays.compareUnsigned(least, other.least) <= 0 ? least : other.least,
                    Arrays.compareUnsigned(greatest, other.greatest) >= 0 ? greatest : other.greatest);
        }
    }

    KeyRanges(StructType key) {
        this.key = key;
    }

    void include(List<Vector> columns) {
        for (int index = 0; index < key.size(); index++) {
            Field field = key.field(index);
            Vector column = columns.get(index);
            if (field.type() == STRING ? !field.unit().isText() : field.type().isWhole()) {
                BytesVector values = encoder.encode(List.of(column), column.size());
                int least = 0;
                int greatest = 0;
                for (int row = 1; row < values.size(); row++) {
                    least = KeyEncoder.compare(values, row, values, least) < 0 ? row : least;
                    greatest = KeyEncoder.compare(values, row, values, greatest) > 0 ? row : greatest;
                }
                ranges.merge(field.name(), new Range(values.get(least), values.get(greatest)), Range::span);
            }
        }
    }

    /** False only if the file's partition or statistics show that it holds none of the keys. */
    boolean mayOverlap(DataFile file) {
        LoggedStatistics statistics = LoggedStatistics.of(file, key);
        for (Field field : key.fields()) {
            Range changed = ranges.get(field.name());
            Range stored = changed == null ? null : stored(file, statistics, field);
            if (changed != null
                    && stored != null
                    && (Arrays.compareUnsigned(stored.greatest, changed.least) < 0
                            || Arrays.compareUnsigned(stored.least, changed.greatest) > 0)) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Range stored(DataFile file, LoggedStatistics statistics, Field field) {
        if (file.partition().has(field)) {
            byte[] value = encode(field, file.partition().value(field));
            return new Range(value, value);
        }
        JsonNode min = statistics.min(List.of(field.name()));
        JsonNode max = statistics.max(List.of(field.name()));
        if (field.type() != STRING) {
            return min.isIntegralNumber() && max.isIntegralNumber()
                    ? new Range(encode(field, min.asLong()), encode(field, max.asLong()))
                    : null;
        }
        // Some engines cut a long string's maximum so that it does not bound the value. Spark's then ends in U+FFFD, in
        // a file with our tags too.
        return min.isTextual()
                        && max.isTextual()
                        && FileTags.of(file).isPresent()
                        && !max.asText().endsWith("\uFFFD")
                ? new Range(encode(field, min.asText()), encode(field, max.asText()))
                : null;
    }

    private byte[] encode(Field field, @Nullable Object value) {
        return encoder.encode(List.of(Constants.repeat(field.type(), value, 1)), 1)
                .get(0);
    }
}

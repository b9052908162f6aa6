package io.alluvium.internal.load.sources;

import io.alluvium.internal.columnar.parquet.FileCalendar;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;

/** Gives the old dates and times of an Avro file in Spark's or Hive's legacy calendar their Gregorian numbers. */
final class LegacyDates {
    private LegacyDates() {}

    /** Changes the vector in place. */
    static void convert(Vector vector, FileCalendar calendar) {
        if (vector instanceof StructVector struct) {
            struct.children().forEach(child -> convert(child, calendar));
        } else if (vector instanceof ListVector lists) {
            convert(lists.elements(), calendar);
        } else if (vector.type() == PrimitiveType.DATE) {
            int[] days = ((IntVector) vector).values();
            for (int row = 0; row < vector.size(); row++) {
                days[row] = Math.toIntExact(FileCalendar.gregorianDays(days[row]));
            }
        } else if (vector.type() == PrimitiveType.TIMESTAMP) {
            long[] micros = ((LongVector) vector).values();
            for (int row = 0; row < vector.size(); row++) {
                micros[row] = calendar.gregorianMicros(micros[row]);
            }
        }
    }
}

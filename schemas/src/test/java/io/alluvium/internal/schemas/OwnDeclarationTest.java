package io.alluvium.internal.schemas;

import static io.alluvium.internal.schemas.testing.AvroData.container;
import static io.alluvium.internal.schemas.testing.AvroData.record;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.row;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Meaning;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.schemas.rows.RowSource;
import io.alluvium.internal.schemas.rows.Scalar;
import io.alluvium.internal.schemas.testing.Decoding;
import java.time.Instant;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/** A declaration that is not Avro's renames and types the fields of every reader. */
class OwnDeclarationTest {
    private static final Scalar MILLIS =
            new Scalar(PrimitiveType.LONG, Meaning.TIMESTAMP_MILLIS, Unit.NONE, 0, 0, false, false, null);

    private record Time(List<String> names, Scalar scalar) implements Declaration {}

    private record Row(Time time) implements Declaration {
        @Override
        public Declaration field(String name) {
            return time.names().contains(name) ? time : NONE;
        }

        @Override
        public void addColumns(GrowingRows batch, Projection kept) {
            batch.admit(kept.of(StructType.of(Field.nullable(time.names().get(0), PrimitiveType.TIMESTAMP))));
        }
    }

    /** Its schemas are the names of one field of milliseconds. */
    private record Timed(MessageFormat reader) implements MessageFormat {
        @Override
        public String encoding() {
            return reader.encoding();
        }

        @Override
        public Declaration declaration(String schema) {
            return new Row(new Time(List.of(schema.split(" ", -1)), MILLIS));
        }

        @Override
        public RowSource open(DecoderSettings settings, GrowingRows batch, Changes changes) {
            return reader.open(settings.withSchema(null), batch, changes);
        }
    }

    @Test
    void aNumberInJsonBecomesTheDeclaredTime() {
        decoding(MessageFormats.JSON)
                .accept("{'n':1,'ts':2000}")
                .hasColumns("at timestamp, n long")
                .hasRows(row(Instant.ofEpochSecond(2), 1L));
    }

    @Test
    void aPlainLongInAvroBecomesTheDeclaredTime() {
        Schema writer = schema("n:long", "ts:long");

        decoding(MessageFormats.AVRO)
                .accept(container(writer, "null", List.of(record(writer, 1L, 2000L))))
                .hasColumns("at timestamp, n long")
                .hasRows(row(Instant.ofEpochSecond(2), 1L));
    }

    private static Decoding decoding(MessageFormat reader) {
        return Decoding.of(DecoderSettings.of(new Timed(reader)).withSchema("at ts"), null);
    }
}

package io.alluvium.internal.schemas;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.avro.AvroDeclaration;
import io.alluvium.internal.schemas.avro.AvroMessages;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.changes.DebeziumAvro;
import io.alluvium.internal.schemas.changes.DebeziumEvents;
import io.alluvium.internal.schemas.changes.DebeziumJson;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.Optional;

/** Debezium's change events, in each of their encodings. */
interface DebeziumFormat extends MessageFormat {
    /** The user may declare the events, or just their rows. */
    @Override
    default Declaration declaration(String schema) {
        return AvroDeclaration.of(DebeziumEvents.rowSchema(AvroSchemas.parseDeclared(schema)))
                .asRow();
    }

    @Override
    default boolean holdsChanges() {
        return true;
    }

    @Override
    default Optional<Problem> recognise(StructType columns, MessageFormat tried) {
        StructType event =
                tried.infersTypes() ? ConnectJsonFormat.payload(columns).orElse(columns) : columns;
        return event.indexOf("op") >= 0 && (event.indexOf("after") >= 0 || event.indexOf("before") >= 0)
                ? Optional.of(Problem.of(
                                "The messages look like Debezium's change events, which %s stores as they are.",
                                Option.FORMAT.with(tried))
                        .remedy(
                                "For a table of the source's rows, create it with %s and %s.",
                                Option.FORMAT.with(this), Option.PRIMARY_KEY))
                : Optional.empty();
    }

    record InJson() implements DebeziumFormat {
        @Override
        public String toString() {
            return "debezium-json";
        }

        @Override
        public String encoding() {
            return JsonFraming.ENCODING;
        }

        @Override
        public RowSource open(DecoderSettings settings, GrowingRows batch, Changes changes) {
            return new DebeziumJson(changes, new JsonFraming(settings.registryClient()));
        }

        @Override
        public boolean infersTypes() {
            return true;
        }
    }

    record InAvro() implements DebeziumFormat {
        @Override
        public String toString() {
            return "debezium-avro";
        }

        @Override
        public String encoding() {
            return AvroMessages.ENCODING;
        }

        @Override
        public RowSource open(DecoderSettings settings, GrowingRows batch, Changes changes) {
            return new DebeziumAvro(changes, AvroFormat.writer(settings), settings.registryClient());
        }
    }
}

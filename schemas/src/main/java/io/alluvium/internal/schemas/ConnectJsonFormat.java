package io.alluvium.internal.schemas;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.changes.ConnectJson;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.RowSource;
import java.util.Optional;

/** Rows in the envelope of Kafka Connect's JSON converter. */
record ConnectJsonFormat() implements MessageFormat {
    @Override
    public String toString() {
        return "connect-json";
    }

    @Override
    public String encoding() {
        return JsonFraming.ENCODING;
    }

    @Override
    public Declaration declaration(String schema) {
        return new JsonFormat().declaration(schema);
    }

    @Override
    public RowSource open(DecoderSettings settings, GrowingRows batch, Changes changes) {
        return new ConnectJson(new JsonFraming(settings.registryClient()), batch);
    }

    @Override
    public Optional<Problem> recognise(StructType columns, MessageFormat tried) {
        return payload(columns)
                .map(payload -> Problem.of(
                                "The messages look like Kafka Connect's envelopes, which %s stores as the columns"
                                        + " schema and payload.",
                                Option.FORMAT.with(tried))
                        .remedy("For typed columns, create the table with %s.", Option.FORMAT.with(this)));
    }

    /** The fields of the payload, if the columns are those of an envelope. */
    static Optional<StructType> payload(StructType columns) {
        return fieldsOf(columns, "schema").indexOf("type") >= 0 && columns.indexOf("payload") >= 0
                ? Optional.of(fieldsOf(columns, "payload"))
                : Optional.empty();
    }

    private static StructType fieldsOf(StructType columns, String name) {
        int index = columns.indexOf(name);
        return index >= 0 && columns.field(index).type() instanceof StructType struct ? struct : StructType.of();
    }
}

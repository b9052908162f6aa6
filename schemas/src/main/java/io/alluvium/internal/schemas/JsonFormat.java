package io.alluvium.internal.schemas;

import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.changes.JsonEnvelope;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.json.JsonRows;
import io.alluvium.internal.schemas.json.JsonText;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.RowSource;

/** Rows as JSON objects. */
record JsonFormat() implements MessageFormat {
    @Override
    public String toString() {
        return "json";
    }

    @Override
    public String encoding() {
        return JsonFraming.ENCODING;
    }

    /** JSON has no language of its own for types, so users write Avro's. */
    @Override
    public Declaration declaration(String schema) {
        return new AvroFormat().declaration(schema);
    }

    @Override
    public RowSource open(DecoderSettings settings, GrowingRows batch, Changes changes) {
        return new Reader(
                new JsonFraming(settings.registryClient(), settings.schema() == null ? batch::notice : notice -> {}),
                new JsonRows(batch.declared(), batch.projection(), batch, false));
    }

    @Override
    public boolean infersTypes() {
        return true;
    }

    @Override
    public BadMessageException recognise(Message.Part value, MessageFormat tried, BadMessageException failure) {
        int first = value.bytes()[value.offset()];
        int last = value.bytes()[value.end() - 1];
        return (first == '{' || first == '[') && (last == '}' || last == ']' || last == '\n')
                ? failure.remedy("The message looks like JSON: give %s.", Option.FORMAT.with(this))
                : failure;
    }

    private record Reader(JsonFraming framing, JsonRows rows) implements RowSource {
        @Override
        public void read(Message message) throws BadMessageException {
            Message.Part value = message.value();
            rows.read(value.bytes(), framing.start(value), value.end());
        }

        @Override
        public boolean isTombstone(Message message) throws BadMessageException {
            return JsonEnvelope.isNull(message.value(), framing);
        }

        @Override
        public void learn(Sample sample, Strays strays) {
            rows.beginSample();
            sample.read(message -> {
                try {
                    Message.Part value = message.value();
                    int start = framing.start(value);
                    if (strays == Strays.OUTVOTED) {
                        // Else the first fields of a broken message would become columns.
                        JsonText.check(value.bytes(), start, value.end());
                    }
                    rows.observe(value.bytes(), start, value.end());
                    return true;
                } catch (BadMessageException e) {
                    // It is reported when it is decoded. Where no record may be bad, nothing after it matters.
                    return strays != Strays.KEPT;
                }
            });
            rows.endSample(strays);
        }
    }
}

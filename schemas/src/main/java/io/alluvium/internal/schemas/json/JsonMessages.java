package io.alluvium.internal.schemas.json;

import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.RowSource;

/** Messages whose value is JSON. */
public record JsonMessages(JsonFraming framing, JsonRows rows) implements RowSource {
    @Override
    public void read(Message message) throws BadMessageException {
        Message.Part value = message.value();
        rows.read(value.bytes(), framing.start(value), value.end());
    }

    @Override
    public void learn(Iterable<Message> sample, Shape.Strays strays) {
        rows.beginSample();
        for (Message message : sample) {
            try {
                Message.Part value = message.value();
                int start = framing.start(value);
                if (strays == Shape.Strays.OUTVOTED) {
                    // Else the first fields of a broken message would become columns.
                    JsonText.check(value.bytes(), start, value.end());
                }
                rows.observe(value.bytes(), start, value.end());
            } catch (BadMessageException e) {
                // It is reported when it is decoded. Where no record may be bad, nothing after it matters.
                if (strays == Shape.Strays.KEPT) {
                    break;
                }
            }
        }
        rows.endSample(strays);
    }
}

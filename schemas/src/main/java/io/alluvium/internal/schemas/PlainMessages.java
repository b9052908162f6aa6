package io.alluvium.internal.schemas;

import io.alluvium.internal.schemas.changes.Changes;
import io.alluvium.internal.schemas.json.Shape;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.RowSource;
import org.jspecify.annotations.Nullable;

/** Messages that are rows. With a primary key each is an upsert, and a tombstone is a delete. */
record PlainMessages(RowSource values, @Nullable Changes changes) implements RowSource {
    @Override
    public void read(Message message) throws BadMessageException {
        if (changes == null) {
            if (!message.value().isNull()) {
                values.read(message);
            }
        } else if (changes.isTombstone(message)) {
            changes.deleteKeyOf(message);
        } else {
            values.read(message);
            changes.completeUpsert(message);
        }
    }

    @Override
    public void learn(Iterable<Message> sample, Shape.Strays strays) {
        values.learn(sample, strays);
    }
}

package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.schemas.json.JsonRows;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.Declaration;
import io.alluvium.internal.schemas.rows.GrowingRows;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** MongoDB's documents, which an event holds as text. No schema types them, so they are read as other JSON is. */
final class Documents {
    private final MessageFields fields;
    final JsonRows whole;
    private final JsonRows key;

    Documents(RowKeys keys, MessageFields fields) {
        GrowingRows batch = keys.batch();
        this.fields = fields;
        whole = new JsonRows(batch.declared(), batch.projection(), batch, false);
        key = new JsonRows(batch.declared(), keys.projection(), batch, false);
    }

    static BadMessageException partialUpdate() {
        return new BadMessageException("The update does not hold the whole document.")
                .remedy("Set the connector's capture.mode=change_streams_update_full.")
                .remedy("If it is set, the document was deleted before it could be looked up, which"
                        + " capture.mode.full.update.type=post_image prevents. That needs"
                        + " changeStreamPreAndPostImages on the collection.")
                .remedy("Then pass this message with %s, and update its document again.", DebeziumEvents.DEAD_LETTER);
    }

    Image image(String text) throws BadMessageException {
        return new Image(ExtendedJson.toPlain(text));
    }

    /** A message whose key has the document's {@code _id} as its row has it. Debezium's calls it id, and holds its JSON. */
    Message withPlainKey(Message message) throws BadMessageException {
        Map<String, String> given = fields.of(message.key());
        String id = given.get("id");
        if (id == null || given.size() > 1) {
            return message;
        }
        try {
            return Message.of(ExtendedJson.toPlain("{\"_id\":" + MessageFields.unquoted(id) + "}"), null);
        } catch (BadMessageException notJson) {
            return Message.of(ExtendedJson.toPlain("{\"_id\":" + id + "}"), null);
        }
    }

    final class Image implements RowImage {
        private final byte[] json;

        private Image(byte[] json) {
            this.json = json;
        }

        void observe() throws BadMessageException {
            whole.observe(json, 0, json.length);
        }

        @Override
        public void append(boolean keyOnly) throws BadMessageException {
            (keyOnly ? key : whole).read(json, 0, json.length);
        }

        @Override
        public Declaration schema() {
            return Declaration.NONE;
        }

        @Override
        public @Nullable Object defaultOf(String column) {
            return null;
        }

        @Override
        public boolean mayBeFromPostgres() {
            return false;
        }
    }
}

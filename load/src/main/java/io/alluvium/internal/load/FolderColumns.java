package io.alluvium.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.load.files.BadRecordException;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import java.util.ArrayList;
import java.util.List;

/**
 * The values that Spark and Hive keep in folder names such as {@code day=2024-05-17}, and not in the files. They are
 * typed and read as the fields of a JSON object would be.
 */
final class FolderColumns {
    private FolderColumns() {}

    static Message asJson(SourceFile file) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        file.folderValues().forEach((name, value) -> {
            if (value.matches("0|-?[1-9]\\d{0,17}")) {
                object.put(name, Long.parseLong(value));
            } else if (value.matches("true|false")) {
                object.put(name, Boolean.parseBoolean(value));
            } else if (!value.isEmpty() && !value.equals("__HIVE_DEFAULT_PARTITION__")) {
                object.put(name, value);
            }
        });
        return Message.of(null, object.toString().getBytes(UTF_8));
    }

    /** One row that has the file's values, and nulls elsewhere. */
    static StructVector read(SourceFile file, DecoderSettings settings, StructType schema) {
        MessageDecoder decoder =
                MessageDecoders.create(settings.withAvroSchema(null).withEvolution(false), schema);
        try {
            decoder.decode(asJson(file));
        } catch (BadMessageException e) {
            throw new BadRecordException("The folder of " + file.name(), e.getMessage());
        }
        return decoder.rows();
    }

    /** Puts the values into the rows that have none of their own. */
    static Batch fill(Batch batch, StructVector values) {
        StructVector rows = batch.rows();
        List<Vector> columns = new ArrayList<>(rows.children());
        for (int column = 0; column < columns.size(); column++) {
            Vector own = columns.get(column);
            if (!values.child(column).isNull(0) && !own.nulls().isEmpty()) {
                Vector filled = Vector.of(own.type());
                for (int row = 0; row < rows.size(); row++) {
                    int from = own.isNull(row) ? 0 : row;
                    filled.appendRange(own.isNull(row) ? values.child(column) : own, from, from + 1);
                }
                columns.set(column, filled);
            }
        }
        return new Batch(new StructVector(rows.schema(), columns, rows.size()), batch.places());
    }
}

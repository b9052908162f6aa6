package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the records of a container's blocks one by one. For one thread, and of no use after a bad record. */
public final class AvroBlockDecoder {
    private final GrowingRows batch;
    private final ValueReader reader;

    /** @throws io.alluvium.internal.errors.AlluviumException if the table cannot take the writer's records */
    public AvroBlockDecoder(Schema writer, DecoderSettings settings, @Nullable StructType tableSchema) {

        batch = new GrowingRows(settings, tableSchema);
        Schema declared = settings.avroSchema() == null ? null : AvroSchemas.parseDeclared(settings.avroSchema());
        batch.declare(declared == null ? null : AvroRows.rowOf(declared));
        reader = new AvroRows(writer, declared, new Projection(settings.columns()), batch).admit();
    }

    public void read(AvroInput block) throws BadMessageException {
        batch.begin(block.remaining());
        reader.read(block);
    }

    /** What the user should know of how the writer's fields are stored. */
    public List<String> takeNotices() {
        return batch.takeNotices();
    }

    public StructVector rows() {
        return batch.rows();
    }
}

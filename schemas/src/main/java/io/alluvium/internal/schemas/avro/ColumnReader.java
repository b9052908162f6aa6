package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.messages.BadMessageException;

/** The reader of a common type that takes one column. From zero bytes it reads what fills the slot of a null. */
abstract class ColumnReader extends ValueReader {
    final Vector vector;

    ColumnReader(Vector vector) {
        this.vector = vector;
    }

    @Override
    abstract void readEach(AvroInputs inputs) throws BadMessageException;
}

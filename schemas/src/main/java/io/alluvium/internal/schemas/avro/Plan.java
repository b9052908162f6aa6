package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.function.Function;

/** The type that values of an Avro schema need, and how to read them into a vector of that type or a wider one. */
record Plan(DataType type, Function<Vector, ValueReader> binder) {
    ValueReader bind(Vector vector) {
        return binder.apply(vector);
    }
}

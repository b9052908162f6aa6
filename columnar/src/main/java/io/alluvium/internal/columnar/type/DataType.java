package io.alluvium.internal.columnar.type;

import java.io.Serializable;

/** The type of a column. {@code toString} spells it as messages to users do. */
public sealed interface DataType extends Serializable
        permits PrimitiveType, DecimalType, StructType, ArrayType, MapType {}

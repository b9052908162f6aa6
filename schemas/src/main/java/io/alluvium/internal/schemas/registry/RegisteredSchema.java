package io.alluvium.internal.schemas.registry;

import java.util.List;

/**
 * A schema as the registry holds it.
 *
 * @param type {@code AVRO}, {@code JSON} or {@code PROTOBUF}
 * @param texts the schemas that it refers to, each before those that use it, and last its own text
 */
public record RegisteredSchema(String type, List<String> texts) {}

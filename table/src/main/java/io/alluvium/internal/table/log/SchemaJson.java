package io.alluvium.internal.table.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Schemas in the JSON of Delta's {@code schemaString}. */
public final class SchemaJson {
    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*(\\d+)\\s*,\\s*(\\d+)\\s*\\)");

    private SchemaJson() {}

    public static StructType read(JsonNode json) {
        return new StructType(json.path("fields")
                .valueStream()
                .map(field -> new Field(
                        field.path("name").asText(),
                        readType(field.path("name").asText(), field.path("type")),
                        field.path("nullable").asBoolean(true)))
                .toList());
    }

    public static ObjectNode write(StructType schema) {
        return write(schema, Json.object());
    }

    /** Keeps the metadata of the fields that {@code previous} has in the same places, and records wider types there. */
    static ObjectNode write(StructType schema, JsonNode previous) {
        ObjectNode json = Json.object().put("type", "struct");
        ArrayNode fields = json.putArray("fields");
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Field field : schema.fields()) {
            if (!names.add(field.name())) {
                throw new AlluviumException("Two fields are named " + field.name()
                        + ", and Delta does not tell names apart by letter case. Rename one.");
            }
            JsonNode old = previous.path("fields").path(fields.size());
            ObjectNode metadata = old.path("metadata") instanceof ObjectNode kept ? kept.deepCopy() : Json.object();
            ObjectNode written = fields.addObject().put("name", field.name());
            written.set("type", writeType(field.type(), old.path("type"), metadata, ""));
            written.put("nullable", field.nullable()).set("metadata", metadata);
        }
        return json;
    }

    private static JsonNode writeType(DataType type, JsonNode old, ObjectNode metadata, String path) {
        if (type instanceof StructType struct) {
            return write(struct, old);
        }
        if (type instanceof ArrayType array) {
            ObjectNode json = Json.object().put("type", "array");
            json.set("elementType", writeType(array.element(), old.path("elementType"), metadata, path + ".element"));
            return json.put("containsNull", array.containsNull());
        }
        if (type instanceof MapType map) {
            ObjectNode json = Json.object().put("type", "map");
            json.set("keyType", writeType(map.key(), old.path("keyType"), metadata, path + ".key"));
            json.set("valueType", writeType(map.value(), old.path("valueType"), metadata, path + ".value"));
            return json.put("valueContainsNull", map.valueContainsNull());
        }
        if (old.isTextual() && !readType("", old).equals(type)) {
            ObjectNode change = metadata.withArrayProperty("delta.typeChanges").addObject();
            change.put("fromType", old.asText()).put("toType", type.toString());
            if (!path.isEmpty()) {
                change.put("fieldPath", path.substring(1));
            }
        }
        return TextNode.valueOf(type.toString());
    }

    private static DataType readType(String column, JsonNode json) {
        String name = json.isTextual() ? json.asText() : json.path("type").asText();
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            return new DecimalType(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
        }
        return switch (name) {
            case "struct" -> read(json);
            case "array" ->
                new ArrayType(
                        readType(column, json.path("elementType")),
                        json.path("containsNull").asBoolean(true));
            case "map" ->
                new MapType(
                        readType(column, json.path("keyType")),
                        readType(column, json.path("valueType")),
                        json.path("valueContainsNull").asBoolean(true));
            default ->
                Arrays.stream(PrimitiveType.values())
                        .filter(type -> type.toString().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new AlluviumException("The table's column " + column + " has the type "
                                + name + ", which is not supported."));
        };
    }
}

package io.alluvium.internal.deltalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;

/** A {@code metaData} action. A change keeps whatever else it says, such as another engine's column comments. */
public final class Metadata {
    private final ObjectNode json;
    private final Settings settings;
    // Lazy, so that a feature is refused by its name before its types are.
    private final Supplier<StructType> schema = Suppliers.memoize(() -> SchemaJson.read(schemaJson()));

    Metadata(ObjectNode json) {
        this.json = json;
        settings = new Settings(Json.strings(json.path("configuration")));
    }

    public static Metadata create(StructType schema, List<String> partitionColumns, long time) {
        ObjectNode json = Json.object().put("id", UUID.randomUUID().toString());
        json.putObject("format").put("provider", "parquet").putObject("options");
        json.put("schemaString", SchemaJson.write(schema, Json.object()).toString());
        json.set("partitionColumns", Json.array(partitionColumns));
        json.putObject("configuration");
        return new Metadata(json.put("createdTime", time));
    }

    public String id() {
        return json.path("id").asText();
    }

    public StructType schema() {
        return schema.get();
    }

    public List<String> partitionColumns() {
        return Json.list(json.path("partitionColumns"));
    }

    public Settings settings() {
        return settings;
    }

    public Map<String, String> properties() {
        return settings.properties();
    }

    /** Takes a schema that has grown from this one's. */
    public Metadata withSchema(StructType grown) {
        return grown.equals(schema())
                ? this
                : new Metadata(json.deepCopy()
                        .put(
                                "schemaString",
                                SchemaJson.write(grown, schemaJson()).toString()));
    }

    /** Takes the schema and the partition columns of another version. */
    public Metadata withLayoutOf(Metadata other) {
        ObjectNode changed = json.deepCopy();
        changed.set("schemaString", other.json.get("schemaString"));
        changed.set("partitionColumns", other.json.get("partitionColumns"));
        return changed.equals(json) ? this : new Metadata(changed);
    }

    public Metadata withProperties(Map<String, String> properties) {
        if (properties.equals(properties())) {
            return this;
        }
        ObjectNode changed = json.deepCopy();
        changed.set("configuration", Json.object(new TreeMap<>(properties)));
        return new Metadata(changed);
    }

    String schemaString() {
        return json.path("schemaString").asText();
    }

    public JsonNode schemaJson() {
        return Json.parse(schemaString());
    }

    ObjectNode toJson() {
        return json;
    }
}

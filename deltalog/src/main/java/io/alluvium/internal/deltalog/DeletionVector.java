package io.alluvium.internal.deltalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.errors.AlluviumException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where a file's delete bitmap is stored, and how many rows it marks. The names are the Delta protocol's. */
public record DeletionVector(
        String storageType, String pathOrInlineDv, @Nullable Integer offset, int sizeInBytes, long cardinality)
        implements Serializable {
    private static final int ENCODED_UUID_LENGTH = 20;

    public static DeletionVector inFile(UUID file, int offset, int sizeInBytes, long cardinality) {
        ByteBuffer id =
                ByteBuffer.allocate(16).putLong(file.getMostSignificantBits()).putLong(file.getLeastSignificantBits());
        return new DeletionVector("u", Z85.encode(id.array()), offset, sizeInBytes, cardinality);
    }

    public static String fileName(UUID file) {
        return "deletion_vector_" + file + ".bin";
    }

    /** The bitmap's file within the table, or empty if the log itself holds the bitmap. */
    public Optional<String> storagePath() {
        if (storageType.equals("i")) {
            return Optional.empty();
        }
        if (!storageType.equals("u")) {
            throw new AlluviumException("The deletion vector " + pathOrInlineDv
                    + " has an absolute path, as in a shallow clone. Only files inside the table are supported.");
        }
        int prefix = pathOrInlineDv.length() - ENCODED_UUID_LENGTH;
        ByteBuffer id = ByteBuffer.wrap(Z85.decode(pathOrInlineDv.substring(prefix)));
        String folder = prefix == 0 ? "" : pathOrInlineDv.substring(0, prefix) + "/";
        return Optional.of(folder + fileName(new UUID(id.getLong(), id.getLong())));
    }

    /** The bitmap of a vector that has no {@link #storagePath}. */
    public ByteBuffer inlineBytes() {
        return ByteBuffer.wrap(Z85.decode(pathOrInlineDv), 0, sizeInBytes);
    }

    static DeletionVector fromJson(JsonNode json) {
        return new DeletionVector(
                json.path("storageType").asText(),
                json.path("pathOrInlineDv").asText(),
                json.hasNonNull("offset") ? json.get("offset").asInt() : null,
                json.path("sizeInBytes").asInt(),
                json.path("cardinality").asLong());
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object().put("storageType", storageType).put("pathOrInlineDv", pathOrInlineDv);
        if (offset != null) {
            json.put("offset", offset);
        }
        return json.put("sizeInBytes", sizeInBytes).put("cardinality", cardinality);
    }
}

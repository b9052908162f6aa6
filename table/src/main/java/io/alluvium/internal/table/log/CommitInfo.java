package io.alluvium.internal.table.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Map;

/**
 * What a commit says of itself. Whatever another engine left out is empty.
 *
 * @param id random, so that a writer can tell its own commit from a rival's
 */
public record CommitInfo(
        String id,
        Instant timestamp,
        String operation,
        Map<String, String> parameters,
        Map<String, String> metrics,
        String engine) {
    /** The metric in which ingest records how many messages it had yet to read. */
    public static final String PENDING_MESSAGES = "numPendingMessages";

    static CommitInfo fromJson(JsonNode json, long fileTime) {
        return new CommitInfo(
                json.path("txnId").asText(""),
                Instant.ofEpochMilli(json.path("timestamp").asLong(fileTime)),
                json.path("operation").asText(""),
                Json.strings(json.path("operationParameters")),
                Json.strings(json.path("operationMetrics")),
                json.path("engineInfo").asText(""));
    }

    ObjectNode toJson() {
        ObjectNode json =
                Json.object().put("timestamp", timestamp.toEpochMilli()).put("operation", operation);
        json.set("operationParameters", Json.object(parameters));
        json.set("operationMetrics", Json.object(metrics));
        return json.put("engineInfo", engine).put("txnId", id);
    }
}

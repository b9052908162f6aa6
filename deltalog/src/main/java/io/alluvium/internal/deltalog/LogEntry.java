package io.alluvium.internal.deltalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The actions of one commit, or of a checkpoint.
 *
 * @param transactionActions by application id, the renewed ones too
 * @param changeFiles the {@code cdc} actions
 * @param dataChange whether the added and removed files change the table's rows, rather than only move them
 */
public record LogEntry(
        long version,
        CommitInfo info,
        @Nullable Protocol protocol,
        @Nullable Metadata metadata,
        Map<String, Transaction> transactionActions,
        List<DataFile> added,
        List<Tombstone> removed,
        List<DataFile> changeFiles,
        boolean dataChange) {

    /** The versions of the transactions that this commit sets, as against those that it only renews. */
    public Map<String, Long> transactions() {
        return Maps.transformValues(
                Maps.filterKeys(transactionActions, id -> !info.renewed().contains(id)), Transaction::version);
    }

    public byte[] toBytes() {
        StringBuilder lines = new StringBuilder();
        Stream.concat(Stream.of(action("commitInfo", info.toJson())), actions())
                .forEach(action -> lines.append(action).append('\n'));
        return lines.toString().getBytes(UTF_8);
    }

    /** Every action but {@code commitInfo}. */
    public Stream<JsonNode> actions() {
        return Stream.of(
                        Stream.ofNullable(protocol).map(body -> action("protocol", body.toJson())),
                        Stream.ofNullable(metadata).map(body -> action("metaData", body.toJson())),
                        transactionActions.entrySet().stream()
                                .map(txn -> action("txn", txn.getValue().toJson(txn.getKey()))),
                        removed.stream()
                                .map(file -> action("remove", file.toJson().put("dataChange", dataChange))),
                        added.stream().map(file -> action("add", file.toJson().put("dataChange", dataChange))),
                        changeFiles.stream()
                                .map(file -> action("cdc", file.identity().put("dataChange", false))))
                .reduce(Stream.empty(), Stream::concat);
    }

    private static JsonNode action(String kind, ObjectNode body) {
        return Json.object().set(kind, body);
    }

    /** Collects an entry from its actions. */
    public static final class Parser {
        private final Map<String, Transaction> transactions = new LinkedHashMap<>();
        private final List<DataFile> added = new ArrayList<>();
        private final List<Tombstone> removed = new ArrayList<>();
        private final List<DataFile> changeFiles = new ArrayList<>();
        private JsonNode info = MissingNode.getInstance();
        private @Nullable Protocol protocol;
        private @Nullable Metadata metadata;
        private boolean dataChange;

        public void add(JsonNode action) {
            action.forEachEntry((kind, value) -> {
                if (value instanceof ObjectNode body) {
                    add(kind, body);
                }
            });
        }

        public boolean lacksStatistics() {
            return added.stream().anyMatch(file -> file.statistics() == null);
        }

        /** @param statistics by path */
        public void addStatistics(Map<String, String> statistics) {
            added.replaceAll(file -> {
                String found = file.statistics() == null ? statistics.get(file.path()) : null;
                return found == null ? file : file.withStatistics(found);
            });
        }

        public LogEntry finish(long version, long fileTime) {
            CommitInfo commitInfo = CommitInfo.fromJson(info, fileTime);
            return new LogEntry(
                    version, commitInfo, protocol, metadata, transactions, added, removed, changeFiles, dataChange);
        }

        private void add(String kind, ObjectNode body) {
            dataChange |= body.path("dataChange").asBoolean();
            switch (kind) {
                case "commitInfo" -> info = body;
                case "protocol" -> protocol = Protocol.fromJson(body);
                case "metaData" -> metadata = new Metadata(body);
                case "txn" -> transactions.put(body.required("appId").asText(), Transaction.fromJson(body));
                case "add" -> added.add(DataFile.fromJson(body));
                case "remove" -> removed.add(Tombstone.fromJson(body));
                case "cdc" -> changeFiles.add(DataFile.fromJson(body));
                default -> {} // Any other that matters belongs to a feature, which is refused.
            }
        }
    }
}

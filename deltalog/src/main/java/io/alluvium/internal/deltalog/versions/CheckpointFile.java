package io.alluvium.internal.deltalog.versions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.parquet.ColumnStatistics;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.Storage;
import io.alluvium.internal.storage.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.apache.parquet.io.InputFile;

/** The Parquet files of one checkpoint, of which only the columns of the wanted actions are read. */
final class CheckpointFile {
    private final List<InputFile> parts = new ArrayList<>();

    /** The checkpoint cannot be used, though the commits before it may do instead. */
    static final class Unreadable extends AlluviumException {
        private static final long serialVersionUID = 1;

        Unreadable(AlluviumException cause) {
            super(cause.problem(), cause);
        }
    }

    CheckpointFile(Storage storage, List<StoredFile> stored) throws IOException {
        for (StoredFile part : stored) {
            parts.add(storage.open(part.path()));
        }
    }

    /**
     * @param kinds those of the columns of {@link ActionRows#SCHEMA} to read, given the rows of a part
     * @return the number of actions of other kinds
     */
    long read(LongFunction<StructType> kinds, ActionSink sink) throws IOException {
        long others = 0;
        for (InputFile part : parts) {
            try (RowgroupFileReader file = RowgroupFileReader.open(part)) {
                others += file.rows() - read(file, kinds.apply(file.rows()), sink);
            } catch (AlluviumException e) {
                throw new Unreadable(e);
            }
        }
        return others;
    }

    private static long read(RowgroupFileReader file, StructType kinds, ActionSink sink) throws IOException {
        Map<String, String> parsed = null;
        long found = 0;
        for (int index = 0; index < file.rowgroupCount(); index++) {
            if (file.rowgroupCount() > 1 && holdsNone(file, index, kinds)) {
                continue;
            }
            RowgroupReader rowgroup = file.read(index, kinds);
            for (StructVector rows = rowgroup.next(); rows != null; rows = rowgroup.next()) {
                for (int row = 0; row < rows.size(); row++) {
                    JsonNode actions = ActionRows.get(rows, row);
                    if (actions.get("add") instanceof ObjectNode add && !add.has("stats")) {
                        parsed = parsed == null ? ParsedStatistics.read(file) : parsed;
                        add.put("stats", parsed.get(add.path("path").asText()));
                    }
                    for (Map.Entry<String, JsonNode> action : actions.properties()) {
                        sink.accept(action.getKey(), (ObjectNode) action.getValue());
                    }
                    found += actions.size();
                }
            }
        }
        return found;
    }

    /** Whether the footer shows that the first field, which every action has, is null throughout for all these kinds. */
    private static boolean holdsNone(RowgroupFileReader file, int rowgroup, StructType kinds) {
        Set<List<String>> allNull = file.statistics(rowgroup).stream()
                .filter(column -> column.nullCount() == file.rowgroupRows(rowgroup))
                .map(ColumnStatistics::path)
                .collect(Collectors.toSet());
        return kinds.fields().stream()
                .allMatch(kind -> allNull.contains(
                        List.of(kind.name(), ((StructType) kind.type()).field(0).name())));
    }
}

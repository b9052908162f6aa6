package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.ColumnList;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** A merge replaces whole rows, so a source that lacks a stored column would erase its values. This refuses it. */
record WholeRows(LoadRequest request) {
    /** Whether a merge into this version has anything to erase. */
    static boolean matter(TableSnapshot table) {
        return !table.primaryKey().isEmpty() && table.liveRows() > 0;
    }

    void check(TableSnapshot table) {
        if (!matter(table)) {
            return;
        }
        StructType columns = table.partitioning().sourceSchema(table.schema());
        Projection kept = new Projection(request.decoding().columns());
        StructType needed = new StructType(columns.fields().stream()
                .filter(field -> !isAllowed(field.name()))
                .toList());
        refuse(
                table,
                needed.names().stream().filter(name -> !kept.keeps(name)).toList(),
                "--columns leaves out",
                "Name it there too");
        Renaming renaming = Renaming.of(request.decoding(), columns);
        for (SourceFile file : request.files()) {
            try {
                refuse(
                        table,
                        Mentions.of(file, renaming).lacking(needed),
                        file.format() == SourceFile.Format.JSON
                                ? "No record of " + file.name() + " has"
                                : file.name() + " lacks",
                        "Add it to the file");
            } catch (IOException e) {
                throw file.unreadable(e);
            }
        }
        TableSnapshot original = request.original();
        if (original != null) {
            refuse(
                    table,
                    Mentions.of(original.partitioning().sourceSchema(original.schema()), renaming)
                            .lacking(needed),
                    original.table().location() + " lacks",
                    "Load from a table that has it");
        }
    }

    private void refuse(TableSnapshot table, List<String> lacking, String who, String remedy) {
        // A row without its key is refused by itself, and no option would help it.
        List<String> lost = lacking.stream()
                .filter(path ->
                        !isAllowed(path) && !table.primaryKey().columns().contains(path))
                .toList();
        if (!lost.isEmpty()) {
            List<String> allowed = Stream.concat(request.allowedMissing().stream(), lost.stream())
                    .toList();
            throw new AlluviumException(who + (lost.size() == 1 ? " the column " : " the columns ")
                    + String.join(", ", lost) + " of "
                    + table.table().location() + ". A merge replaces whole rows, so the stored values would be erased."
                    + " Nothing was loaded. " + (lost.size() == 1 ? remedy : remedy.replace(" it", " them"))
                    + ", or to erase the values, give: "
                    + ShellWords.line("--allow-missing", ColumnList.format(allowed)));
        }
    }

    private boolean isAllowed(String path) {
        return request.allowedMissing().stream().anyMatch(path::equalsIgnoreCase);
    }
}

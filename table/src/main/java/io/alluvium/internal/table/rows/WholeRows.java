package io.alluvium.internal.table.rows;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Phrase;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A row replaces the whole stored row of its key, so a source that says nothing of a column, or of a field of a struct,
 * would turn its stored values into null. This finds those for every writer.
 *
 * @param allowed the dotted paths of the columns that the user has given up
 */
public record WholeRows(TableSnapshot table, List<String> allowed) {
    /** @param paths of the stored columns and fields that a source lacks */
    public record Omission(TableSnapshot table, List<List<String>> paths) {
        public List<String> names() {
            return paths.stream().map(path -> String.join(".", path)).toList();
        }

        /** @param culprit the start of the sentence, up to the names: "The rows leave out" */
        public Problem by(Phrase culprit) {
            return Problem.of(
                    "%s %s of %s. A row replaces the whole stored row of its key, so the stored values would become null.",
                    culprit, String.join(", ", names()), table.table().location());
        }
    }

    public WholeRows(TableSnapshot table) {
        this(table, List.of());
    }

    /** The key is never part of it: a message's key can supply that, and a row without one is refused by itself. */
    public Optional<Omission> omission(Mentions source) {
        List<String> key = table.primaryKey().columns();
        Mentions spared =
                Mentions.of(Stream.concat(key.stream(), allowed.stream()).toList());
        List<List<String>> lost = source.lacking(
                        spared.others(table.partitioning().sourceSchema(table.schema())))
                .filter(path -> allowed.stream().noneMatch(String.join(".", path)::equalsIgnoreCase))
                .toList();
        return key.isEmpty() || lost.isEmpty() ? Optional.empty() : Optional.of(new Omission(table, lost));
    }

    /** Why rows of these columns may only delete. Throws if they cannot even do that. */
    Optional<Problem> againstUpserts(StructType supplied) {
        for (String column : findingColumns(table)) {
            if (supplied.indexOf(column) < 0) {
                throw new UsageException(Problem.of(
                                "The rows have no column %s, by which %s finds the row to replace.",
                                column, table.table().location())
                        .remedy("Add it to the rows."));
            }
        }
        return omission(Mentions.of(supplied))
                .map(lost -> lost.by(Phrase.of("The rows leave out"))
                        .remedy("Supply every column of the table, with an explicit null where that is meant."));
    }

    static List<String> findingColumns(TableSnapshot table) {
        PrimaryKey key = table.primaryKey();
        return Stream.concat(key.columns().stream(), Stream.ofNullable(key.sequenceBy()))
                .toList();
    }
}

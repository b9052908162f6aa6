package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Phrase;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.table.SourceColumns;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rows.Mentions;
import io.alluvium.internal.table.rows.WholeRows;
import io.alluvium.internal.table.settings.ColumnList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells {@link WholeRows} which columns a pipeline's options and a topic's schema supply, and names the ways out. */
public record SuppliedColumns(Decoding decoding, TableSnapshot table) {
    /** @param known the table's schema as the options know it, before any column was renamed */
    void checkOptions(StructType known) {
        List<String> chosen = decoding.decoder().columns();
        if (!table.primaryKey().isEmpty()
                && !decoding.kafkaColumns()
                && KafkaColumns.areIn(table.schema())
                && !chosen.containsAll(KafkaColumns.SCHEMA.names())) {
            throw new UsageException(Problem.of(
                            "%s has the columns of %s, which would become null in every row that a message replaces.",
                            table.table().location(), Option.KAFKA_COLUMNS)
                    .remedy("Give %s.", Option.KAFKA_COLUMNS));
        }
        if (!chosen.isEmpty()) {
            SourceColumns source = new SourceColumns(table, known);
            StructType kept = source.toTable(new Projection(chosen).of(source.schema()));
            omission(Mentions.of(kept.names())).ifPresent(lost -> {
                throw new UsageException(lost.by(Phrase.of("%s leaves out", Option.COLUMNS))
                        .remedy("Add it to %s, even if the source has dropped it.", Option.COLUMNS)
                        .remedy("To do without a column, ingest into another table."));
            });
        }
    }

    /**
     * Whether a topic that is new to the table needs {@link #checkSchema}. JSON has no schema, and there an absent field
     * means null. So it does in a topic that has fed the table before, whose source has dropped the column.
     */
    public boolean dependOnSchema() {
        return !table.primaryKey().isEmpty()
                && !table.files().isEmpty()
                && decoding.decoder().columns().isEmpty()
                && !decoding.decoder().format().infersTypes();
    }

    /** Returns false if neither {@code --schema} nor the sample shows a schema. */
    public boolean checkSchema(Sample sample, String topic) {
        DecoderSettings settings = decoding.decoderFor(table);
        StructType fields = sample.fields(settings, StructType.of());
        if (fields.size() == 0) {
            return false;
        }
        Mentions supplied = Mentions.of(fields);
        // An alias fills a column of another name.
        supplied.addAll(sample.filled(settings, table.schema()));
        omission(supplied).ifPresent(lost -> {
            List<String> all = Stream.concat(
                            fields.names().stream(), lost.paths().stream().map(path -> path.get(0)))
                    .distinct()
                    .toList();
            throw new UsageException(lost.by(Phrase.of("The schema of topic %s lacks", topic))
                    .remedy(
                            "If null is right, say so by naming every column: %s",
                            Option.COLUMNS.with(ShellWords.line(ColumnList.format(all)))));
        });
        return true;
    }

    private Optional<WholeRows.Omission> omission(Mentions supplied) {
        return new WholeRows(table, decoding.kafkaColumns() ? KafkaColumns.SCHEMA.names() : List.of())
                .omission(supplied);
    }
}

package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.ColumnList;
import java.util.List;
import java.util.stream.Stream;

/** A message replaces the whole row of its key. This refuses what would turn a stored column into null unasked. */
public record WholeRows(Decoding decoding, TableSnapshot table) {
    public void checkOptions() {
        if (table.primaryKey().isEmpty()) {
            return;
        }
        List<String> chosen = decoding.decoder().columns();
        if (!decoding.kafkaColumns()
                && KafkaColumns.areIn(table.schema())
                && !chosen.containsAll(KafkaColumns.SCHEMA.names())) {
            throw new UsageException(table.table().location() + " has the columns of --kafka-columns, which would"
                    + " become null in every row that a message replaces. Give --kafka-columns.");
        }
        List<String> omitted = chosen.isEmpty() ? List.of() : storedExcept(chosen);
        if (!omitted.isEmpty()) {
            throw new UsageException("--columns leaves out " + wouldBeLost(omitted) + " Add it to --columns, even if"
                    + " the source has dropped it. To do without a column, ingest into another table.");
        }
    }

    /**
     * Whether a topic that is new to the table needs {@link #checkSchema}. JSON has no schema, and there an absent field
     * means null. So it does in a topic that has fed the table before, whose source has dropped the column.
     */
    public boolean dependOnSchema() {
        MessageFormat format = decoding.decoder().format();
        return !table.primaryKey().isEmpty()
                && !table.files().isEmpty()
                && decoding.decoder().columns().isEmpty()
                && format != MessageFormat.JSON
                && format != MessageFormat.DEBEZIUM_JSON;
    }

    /** Returns false if neither {@code --schema} nor the sample shows a schema. */
    public boolean checkSchema(Sample sample, String topic) {
        DecoderSettings settings = decoding.decoderFor(table.partitioning(), table.primaryKey(), table.settings());
        List<String> fields = sample.fields(settings, StructType.of()).names();
        // An alias fills a column of another name.
        List<String> absent =
                storedExcept(Stream.concat(fields.stream(), sample.filled(settings, table.schema()).stream())
                        .toList());
        if (!fields.isEmpty() && !absent.isEmpty()) {
            List<String> all = Stream.concat(fields.stream(), absent.stream()).toList();
            throw new UsageException("The schema of topic " + topic + " lacks " + wouldBeLost(absent)
                    + " If null is right, say so by naming every column: --columns "
                    + ShellWords.line(ColumnList.format(all)));
        }
        return !fields.isEmpty();
    }

    private String wouldBeLost(List<String> columns) {
        return String.join(", ", columns) + ", which " + table.table().location() + " stores. A message replaces the"
                + " whole row of its key, so the stored values would become null.";
    }

    /** The message's key can supply the primary key. */
    private List<String> storedExcept(List<String> names) {
        StructType stored = table.partitioning().sourceSchema(table.schema());
        stored = decoding.kafkaColumns() ? Decoding.without(KafkaColumns.SCHEMA.names(), stored) : stored;
        return Decoding.without(names, Decoding.without(table.primaryKey().columns(), stored))
                .names();
    }
}
